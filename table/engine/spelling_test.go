package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/table/statements"
)

func TestRowsAreFoundInAnyLetterCase(t *testing.T) {
	s := storeAfter(t, `CREATE TABLE epl (n INT); INSERT INTO EPL VALUES (1), (2), (3);
		UPDATE Epl SET n = epl.n * 10; DELETE FROM EPL WHERE n = 30;
		CREATE VIEW top AS SELECT max(n) AS n FROM EPL;
		CREATE MATERIALIZED VIEW total WITH DEFERRED REFRESH AS SELECT sum(n) AS n FROM EPL`)
	wantAnswer(t, s, "SELECT EPL.n FROM EPL", "n 10 20")
	wantAnswer(t, s, "SELECT n FROM TOP", "n 20")
	wantAnswer(t, s, "SELECT n FROM epll", `there is no table "epll"; the nearest is epl`)
	wantAnswer(t, s, "SELECT n FROM other", `there is no table "other"`)
	for statement, want := range map[string]string{"DROP TABLE EPL": `there is "epl"`, "DROP TABLE epl": "is used by"} {
		if err := statements.Execute(t.Context(), s, statement); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want an error with %q", statement, err, want)
		}
	}

	must(t, statements.Execute(t.Context(), s, "CREATE TABLE EPL (n INT); INSERT INTO epl VALUES (5); REFRESH MATERIALIZED VIEW total"))
	wantAnswer(t, s, "SELECT n FROM Total", "n 35")
	wantAnswer(t, s, "SELECT count(*) AS n FROM EPL", "n 0")
	wantAnswer(t, s, "SELECT n FROM Epl", "Epl fits more than one table; write EPL or epl")
}
