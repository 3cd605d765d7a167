package engine_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func TestTableDictionarySkipsBlockletsAcrossLoads(t *testing.T) {
	store := filledStore(t, t.TempDir(), engine.Options{PageRows: 32, BlockBytes: 4 << 10},
		"CREATE TABLE t (name STRING, n BIGINT) TBLPROPERTIES (dictionary_include='Name')", "name,n", 5000,
		func(w io.Writer, i int) { _, _ = fmt.Fprintf(w, "name %04d x,%d\n", i, i) })
	target, err := store.Table("t")
	succeed(t, err)
	_, err = target.Load(t.Context(), "more.csv", strings.NewReader("name,n\nanother 0777 x,1\n,2\n"), engine.LoadOptions{})
	succeed(t, err)
	q := bind(t, store, "name like '%0777%'")
	defer q.Close()
	got, err := q.Plan.Explain(t.Context())
	succeed(t, err)
	if !strings.Contains(got, "table dictionary: skips") || !strings.Contains(got, "rows returned: 2 of 5002") {
		t.Errorf("want two rows, found through the dictionary, in\n%s", got)
	}
	if err := statements.Execute(t.Context(), store, "ALTER TABLE t SET TBLPROPERTIES (dictionary_include='nome')"); err == nil {
		t.Error("a column that the table lacks was included")
	}
}
