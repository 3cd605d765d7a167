package table_test

import (
	"strings"
	"testing"

	"example.com/tablefs/sqlfilter/syntax"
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
				refused(statement, a.store.Execute(t.Context(), statement))
			}
			refused("rmdir", a.store.RemoveEmptyTable(t.Context(), "t"))
			target, err := a.store.Table("t")
			must(t, err)
			schema, err := target.Schema(t.Context())
			must(t, err)
			_, err = target.Redefine(t.Context(), &syntax.CreateTable{Columns: schema[:1]})
			refused("saving schema.sql", err)

			a.run("RESTORE TABLE t TO VERSION 1")
			a.want("SELECT * FROM t", "id,n")
			a.want("SELECT * FROM v", "c 0")
			a.run("DROP " + kind + " v; RESTORE TABLE t TO VERSION 0; ALTER TABLE t RENAME TO u")
			must(t, a.store.RemoveEmptyTable(t.Context(), "u"))
		})
	}
}
