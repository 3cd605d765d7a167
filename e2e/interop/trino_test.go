//go:build interop

package interop

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

func TestTrino(t *testing.T) {
	cluster := startTrino(t, 2)
	t.Run("lineitem", func(t *testing.T) { testTrinoLineitem(t, cluster) })
	t.Run("types", func(t *testing.T) { testTrinoTypes(t, cluster) })
	t.Run("untyped", func(t *testing.T) { testTrinoUntyped(t, cluster) })
	t.Run("follow", func(t *testing.T) { testTrinoFollows(t, cluster) })
}

func testTrinoLineitem(t *testing.T, cluster trino) {
	s, dir := newStore(t), t.TempDir()
	if lineitemCSV[0] == "" {
		generateLineitem(t, cluster)
	}
	s.publishLineitem(t, lineitemParts-1, dir)
	cluster.register(t, "lineitem", dir)

	t.Run("same answers", func(t *testing.T) {
		for _, query := range lineitemQueries {
			s.agrees(t, query, cluster.query(t, query).rows)
		}
	})
	t.Run("both workers read rows", func(t *testing.T) {
		requireRows(t, "the active nodes",
			cluster.query(t, "SELECT node_id, coordinator FROM system.runtime.nodes WHERE state = 'active' ORDER BY 1").rows,
			rows{{"coordinator", "true"}, {"worker1", "false"}, {"worker2", "false"}})
		requireRows(t, "the nodes that read files",
			cluster.scanTasks(t, cluster.query(t, pricingSummary), "SELECT DISTINCT node_id FROM scans ORDER BY 1"), rows{{"worker1"}, {"worker2"}})
	})
	t.Run("statistics skip files", func(t *testing.T) { testTrinoSkips(t, cluster, s) })

	follows := func(name string, change func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			change(t)
			s.run(t, "publish", "lineitem", dir)
			cluster.showsLineitem(t, s)
		})
	}
	follows("drop", func(t *testing.T) {
		mounttest.Start(t, filepath.Dir(string(s))).Run("cp " + quote(lineitemPart(t, lineitemParts-1)) + " mnt/lineitem/incoming/")
		s.agrees(t, "SELECT count(*) FROM lineitem", rows{{cell(fmt.Sprint(lineitemRows))}})
	})
	for _, change := range lineitemChanges {
		follows(change.name, func(t *testing.T) { s.run(t, "sql", change.statement) })
	}
}

var lineitemChanges = []struct{ name, statement string }{
	{"delete", `DELETE FROM lineitem WHERE l_orderkey < 150000 AND l_shipmode = 'AIR'`},
	{"add column", `ALTER TABLE lineitem ADD COLUMN "Checked By" STRING`},
	{"add column with default", `ALTER TABLE lineitem ADD COLUMN region STRING DEFAULT 'north'`},
	{"update", `UPDATE lineitem SET "Checked By" = 'Ann', region = NULL WHERE l_orderkey BETWEEN 499000 AND 509000`},
	{"rename column", `ALTER TABLE lineitem RENAME COLUMN l_comment TO "free text"`},
	{"retype column", `ALTER TABLE lineitem ALTER COLUMN l_partkey TYPE DECIMAL(12,1)`},
	{"drop column and add it again", `ALTER TABLE lineitem DROP COLUMN l_suppkey; ALTER TABLE lineitem ADD COLUMN l_suppkey BIGINT`},
	{"compact", `ALTER TABLE lineitem COMPACT 'major'`},
	{"overwrite", `INSERT OVERWRITE lineitem SELECT * FROM lineitem WHERE l_linenumber = 2`},
}

// showsLineitem compares the columns, a sample of rows, and totals over all rows, whatever the table's present columns.
func (c trino) showsLineitem(t *testing.T, s store) {
	t.Helper()
	sample := lineitemQueries[len(lineitemQueries)-1]
	got := c.query(t, sample)
	columns, want := s.query(t, sample)
	if !slices.EqualFunc(got.columns, columns, strings.EqualFold) {
		t.Fatalf("Trino has the columns %q, want %q", got.columns, columns)
	}
	requireRows(t, sample, got.rows, want)
	totals := "SELECT count(*), sum(l_orderkey), sum(l_extendedprice)"
	for _, column := range columns {
		totals += ", count(" + quoteName(column) + ")"
	}
	totals += " FROM lineitem"
	s.agrees(t, totals, c.query(t, totals).rows)
}

// scanTasks runs a report on `scans`, the tasks of a finished query that read from files.
func (c trino) scanTasks(t *testing.T, of trinoResult, report string) (result rows) {
	t.Helper()
	tasks := "system.runtime.tasks WHERE query_id = " + quote(of.id)
	mounttest.Eventually(t, "the query's tasks have ended", func() bool {
		return len(c.query(t, "SELECT 1 FROM "+tasks+" AND state IN ('PLANNED', 'RUNNING', 'FLUSHING')").rows) == 0
	})
	return c.query(t, "WITH scans AS (SELECT * FROM "+tasks+" AND physical_input_bytes > 0) "+report).rows
}

// testTrinoSkips counts splits, not rows: Parquet's own statistics would also
// save rows, but only those in the log can keep a file from becoming a split.
func testTrinoSkips(t *testing.T, cluster trino, s store) {
	for filter, files := range map[string]int{
		"l_orderkey % 2 = 0":                   lineitemParts - 1,
		"l_orderkey BETWEEN 150000 AND 250000": 2,
		"l_orderkey = 300001":                  1,
	} {
		query := "SELECT count(*), sum(l_tax) FROM lineitem WHERE " + filter
		result := cluster.query(t, query)
		s.agrees(t, query, result.rows)
		requireRows(t, "splits for "+filter, cluster.scanTasks(t, result, "SELECT sum(splits) FROM scans"), rows{{cell(fmt.Sprint(files))}})
	}
}
