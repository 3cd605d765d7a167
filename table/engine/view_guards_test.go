package engine_test

import (
	"strings"
	"testing"

	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/statements"
)

func TestNoChangeOfATableBreaksAView(t *testing.T) {
	for _, kind := range []string{"VIEW", "MATERIALIZED VIEW"} {
		t.Run(kind, func(t *testing.T) {
			a := newAltered(t, "CREATE TABLE t (id INT); ALTER TABLE t ADD n INT; ALTER TABLE t ADD spare INT; CREATE "+kind+" v AS SELECT count(n) AS c FROM t")
			refused := func(change string, err error) {
				t.Helper()
				if err == nil || !strings.Contains(err.Error(), `view "v"`) {
					t.Errorf("%s gave %v, want a refusal that names the view", change, err)
				}
			}
			for _, statement := range []string{"DROP TABLE t", "ALTER TABLE t RENAME TO u", "ALTER TABLE t DROP n", "RESTORE TABLE t TO VERSION 0"} {
				refused(statement, statements.Execute(t.Context(), a.store, statement))
			}
			refused("rmdir", statements.RemoveEmptyTable(t.Context(), a.store, "t"))
			target, err := a.store.Table("t")
			must(t, err)
			now, err := target.Snapshot(t.Context())
			must(t, err)
			defer now.Close()
			_, err = statements.Redefine(t.Context(), target, &syntax.CreateTable{Columns: now.Schema()[:1]})
			refused("saving schema.sql", err)

			a.run("RESTORE TABLE t TO VERSION 1")
			a.want("SELECT * FROM t", "id,n")
			a.want("SELECT * FROM v", "c 0")
			a.run("DROP " + kind + " v; RESTORE TABLE t TO VERSION 0; ALTER TABLE t RENAME TO u")
			must(t, statements.RemoveEmptyTable(t.Context(), a.store, "u"))
		})
	}
}
