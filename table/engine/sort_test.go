package engine_test

import (
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func TestASortOfNoColumnsKeepsItsRows(t *testing.T) {
	s := openStore(t, t.TempDir(), engine.Options{Create: true})
	must(t, statements.Execute(t.Context(), s, "CREATE TABLE t (n INT); INSERT INTO t VALUES (2), (1), (3)"))
	for _, key := range []string{"1", "n", "-n NULLS FIRST"} {
		got, err := printed(s.Query(t.Context(), "SELECT 'x' AS a FROM t ORDER BY "+key))
		wantText(t, key, got, err, "a\nx\nx\nx\n")
	}
}
