//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// testTrinoTypes compares each published column with the same values written as
// Trino's own literals, which no statistics can prune.
func testTrinoTypes(t *testing.T, cluster trino) {
	s, dir := newStore(t), t.TempDir()
	count := s.loadTypes(t)
	s.run(t, "publish", filePerLoad, "types", dir)
	cluster.register(t, "types", dir)
	for _, column := range typedColumns {
		t.Run(column.name, func(t *testing.T) {
			var literals []string
			for id := range count {
				literals = append(literals, fmt.Sprintf("(%d, %s)", id, column.trinoLiteral(t, id%typedRows)))
			}
			written := "(VALUES " + strings.Join(literals, ", ") + ") AS written (id, v)"
			published := "(SELECT id, " + quoteName(column.name) + " AS v FROM types)"
			for _, query := range []string{"SELECT id, typeof(v), v FROM source ORDER BY id", column.trinoFilters(t)} {
				from := func(source string) rows {
					return cluster.query(t, "WITH source AS (SELECT * FROM "+source+") "+query).rows
				}
				requireRows(t, query, from(published), from(written))
			}
		})
	}
}

// trinoFilters is a query for the rows that pass each comparison with each of the column's values.
func (c typedColumn) trinoFilters(t *testing.T) string {
	filters := []string{"IS NULL", "IS NOT NULL"}
	if !c.nested() {
		for row := range c.values {
			for _, operator := range []string{"=", "<", ">"} {
				filters = append(filters, operator+" "+c.trinoLiteral(t, row))
			}
		}
	}
	for i, filter := range filters {
		filters[i] = fmt.Sprintf("SELECT %s, id FROM source WHERE v %s", quote(fmt.Sprintf("%d: %.50s", i, filter)), filter)
	}
	return strings.Join(filters, " UNION ALL ") + " ORDER BY 1, 2"
}

func (c typedColumn) nested() bool { return strings.Contains(c.declared, "<") }

func (c typedColumn) trinoLiteral(t *testing.T, row int) string {
	var text cell
	must(t, json.Unmarshal([]byte(c.value(row)), &text))
	literal := quote(string(text))
	switch {
	case c.value(row) == "null":
		literal = "NULL"
	case c.nested():
		literal = "JSON " + literal
	case c.declared == "DOUBLE":
		literal = strings.Replace(literal, "inf", "Infinity", 1)
	case c.declared == "TIMESTAMPTZ":
		literal = "TIMESTAMP " + literal + " AT TIME ZONE 'UTC'"
	case c.declared == "BINARY" && strings.Contains(literal, `\x`):
		literal = "X" + strings.ReplaceAll(literal, `\x`, "")
	}
	return "CAST(" + literal + " AS " + c.inTrino + ")"
}

// testTrinoUntyped publishes columns whose values have not shown a type yet, and again once they have.
func testTrinoUntyped(t *testing.T, cluster trino) {
	s, dir := newStore(t), t.TempDir()
	publish := func(name, line string) {
		s.run(t, "load", "untyped", writeFile(t, filepath.Join(t.TempDir(), name), line+"\n"))
		s.run(t, "publish", "untyped", dir)
	}
	const query = "SELECT id, nothing, list, object FROM untyped ORDER BY id"
	publish("a.jsonl", `{"id": 1, "nothing": null, "list": [], "object": {}}`)
	cluster.register(t, "untyped", dir)
	requireRows(t, query, cluster.query(t, query).rows, rows{{"1", "", "[]", "{}"}})
	publish("b.jsonl", `{"id": 2, "nothing": 5, "list": [6], "object": {"a": 7}}`)
	requireRows(t, query, cluster.query(t, query).rows, rows{{"1", "", "[]", "[null]"}, {"2", "5", "[6]", "[7]"}})
}
