//go:build interop

package interop

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// TPC-H lineitem at scale 0.1 is loaded in parts, each a range of order keys.
const (
	lineitemRows  = 600572
	lineitemParts = 6
	keysInPart    = 100000
)

// Compaction is off so that each part stays a file of its own until a test merges them.
const createLineitem = `CREATE TABLE lineitem (
	l_orderkey BIGINT NOT NULL, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT,
	l_quantity DECIMAL(15,2), l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2), l_tax DECIMAL(15,2),
	l_returnflag CHAR(1), l_linestatus CHAR(1), l_shipdate DATE, l_commitdate DATE, l_receiptdate DATE,
	l_shipinstruct STRING, l_shipmode STRING, l_comment VARCHAR(44))
	TBLPROPERTIES ('auto_compact'='false', 'delimiter'='pipe')`

// pricingSummary is TPC-H query 1 without the averages, which engines round differently.
const pricingSummary = `SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
	sum(l_extendedprice * (1 - l_discount)), sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), count(*)
	FROM lineitem WHERE l_shipdate <= DATE '1998-09-02' GROUP BY l_returnflag, l_linestatus ORDER BY 1, 2`

// lineitemQueries mean the same in every engine, and between them read every column.
var lineitemQueries = []string{
	pricingSummary,
	`SELECT sum(l_extendedprice * l_discount) FROM lineitem WHERE l_shipdate >= DATE '1994-01-01'
		AND l_shipdate < DATE '1995-01-01' AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24`,
	`SELECT count(*), count(DISTINCT l_orderkey), sum(l_partkey), sum(l_suppkey), sum(l_linenumber), sum(length(l_comment)),
		min(l_comment), max(l_comment), min(l_commitdate), max(l_receiptdate) FROM lineitem`,
	`SELECT l_shipmode, l_shipinstruct, count(*) FROM lineitem WHERE l_commitdate < l_receiptdate AND l_comment LIKE '%final%'
		GROUP BY l_shipmode, l_shipinstruct ORDER BY 1, 2`,
	`SELECT a.l_shipmode, count(*), sum(b.l_quantity) FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey
		WHERE a.l_linenumber = 7 AND b.l_returnflag = 'R' GROUP BY a.l_shipmode ORDER BY 1`,
	`SELECT * FROM lineitem WHERE l_orderkey % 499 = 0 ORDER BY l_orderkey, l_linenumber`,
}

// lineitemCSV keeps the parts for all tests, since making them takes a Trino.
var lineitemCSV [lineitemParts]string

// lineitemPart returns the path of a CSV file that holds one part.
func lineitemPart(t *testing.T, part int) string {
	t.Helper()
	if lineitemCSV[0] == "" {
		generateLineitem(t, startTrino(t, 0))
	}
	return writeFile(t, filepath.Join(t.TempDir(), fmt.Sprintf("part%d.csv", part)), lineitemCSV[part])
}

func generateLineitem(t *testing.T, cluster trino) {
	t.Helper()
	const source = `tpch."sf0.1".lineitem`
	columns := cluster.query(t, "SELECT * FROM "+source+" LIMIT 0").columns
	line := "concat_ws('|', CAST(" + strings.Join(columns, " AS varchar), CAST(") + " AS varchar))"
	lines := cluster.query(t, fmt.Sprintf("SELECT (l_orderkey - 1) / %d, %s FROM %s", keysInPart, line, source)).rows
	if len(lines) != lineitemRows {
		t.Fatalf("Trino made %d rows of lineitem, want %d", len(lines), lineitemRows)
	}
	parts := map[cell][]string{}
	for _, row := range lines {
		parts[row[0]] = append(parts[row[0]], string(row[1]))
	}
	for i := range lineitemCSV {
		lineitemCSV[i] = strings.Join(columns, "|") + "\n" + strings.Join(parts[cell(fmt.Sprint(i))], "\n") + "\n"
	}
}

// publishLineitem creates the table and publishes it after each of its first parts, so that each is one file.
func (s store) publishLineitem(t *testing.T, parts int, dir string) {
	t.Helper()
	s.run(t, "sql", createLineitem)
	for part := range parts {
		s.run(t, "load", "lineitem", lineitemPart(t, part))
		s.run(t, "publish", "lineitem", dir)
	}
}
