package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func wantStatementRefused(t *testing.T, s *engine.Store, sql, cause string) {
	t.Helper()
	if err := statements.Execute(t.Context(), s, sql); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s gave %v, want %q", sql, err, cause)
	}
}

// executeTogether runs each statement in a goroutine of its own.
func executeTogether(t *testing.T, s *engine.Store, script ...string) {
	var running sync.WaitGroup
	for _, sql := range script {
		running.Go(func() {
			if err := statements.Execute(t.Context(), s, sql); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
}

func TestNoQuerySeesADeletedRow(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	s := storeAfter(t, `CREATE TABLE t (id INT, n INT, s STRING) TBLPROPERTIES ('sort_columns'='id');
		CREATE INDEX ns ON t (n) USING btree; CREATE TABLE want (id INT, n INT, s STRING);
		CREATE MATERIALIZED VIEW totals AS SELECT s, count(*) AS c FROM t GROUP BY s`)
	type row struct{ id, n int }
	values := func(rows []row) string {
		var texts []string
		for _, r := range rows {
			texts = append(texts, fmt.Sprintf("(%d, nullif(%d, 3), 's%d')", r.id, r.n, r.id%5))
		}
		return " VALUES " + strings.Join(texts, ",")
	}
	var rows []row
	for round := range 4 {
		var added []row
		for i := range 700 {
			added = append(added, row{round*700 + i, random.IntN(50)})
		}
		rows = append(rows, added...)
		must(t, statements.Execute(t.Context(), s, "INSERT INTO t"+values(added)+"; REFRESH MATERIALIZED VIEW totals"))
		low, n := random.IntN(len(rows)), random.IntN(50)
		must(t, statements.Execute(t.Context(), s, fmt.Sprintf(
			"DELETE FROM t WHERE id BETWEEN %d AND %[1]d + 200 OR id < 3 OR id %% 700 = 699 OR coalesce(n, 3) IN (%d, 49, 3 + %d)", low, n, round)))
		rows = slices.DeleteFunc(rows, func(r row) bool {
			return r.id >= low && r.id <= low+200 || r.id < 3 || r.id%700 == 699 || r.n == n || r.n == 49 || r.n == 3+round
		})
		must(t, statements.Execute(t.Context(), s, "INSERT OVERWRITE want"+values(rows)+"; REFRESH MATERIALIZED VIEW totals"))
		if round == 1 || round == 2 {
			origins := answer(t, s, "SELECT id, _load, _file FROM t WHERE _load > 1 ORDER BY id")
			must(t, statements.Execute(t.Context(), s, "ALTER TABLE t COMPACT 'major'"))
			wantAnswer(t, s, "SELECT id, _load, _file FROM t WHERE _load > 1 ORDER BY id", origins)
		}
		for _, sql := range []string{
			"SELECT * FROM %s", "SELECT count(*) FROM %s", "SELECT count(n), min(id), max(id), max(n) FROM %s",
			"SELECT * FROM %s LIMIT 70 OFFSET 100", "SELECT * FROM %s ORDER BY id DESC LIMIT 3", "SELECT * FROM %s ORDER BY n NULLS FIRST, id LIMIT 5",
			"SELECT id FROM %s WHERE n IN (49, 4, 20)", "SELECT s, count(*) FROM %s GROUP BY s ORDER BY s",
			"SELECT count(*) FROM want WHERE id + 1 NOT IN (SELECT id FROM %s)", "SELECT sum(100 % (id - 1)) FROM %s",
		} {
			want := answer(t, s, strings.Replace(sql, "%s", "want", 1))
			if strings.Contains(want, ": ") {
				t.Fatal(want)
			}
			wantAnswer(t, s, strings.Replace(sql, "%s", "t", 1), want)
		}
		wantAnswer(t, s, "SELECT sum(c) AS c FROM totals", fmt.Sprint("c ", len(rows)))
	}
}

func TestUpdateAndDelete(t *testing.T) {
	s := storeAfter(t, `CREATE TABLE t (id INT NOT NULL, a INT, _row INT); INSERT INTO t VALUES (1, 10, 7), (2, 20, 7), (3, 30, 7), (4, 40, 7);
		CREATE TABLE u (id INT, a INT); INSERT INTO u VALUES (2, 5), (2, 6), (4, 9); CREATE VIEW v AS SELECT * FROM t`)
	for _, step := range [][2]string{
		{"UPDATE t SET a = _row, _row = a WHERE id = 1", "2,20,7 3,30,7 4,40,7 1,7,10"},
		{"UPDATE t x SET a = (SELECT max(a) FROM u WHERE u.id >= x.id) WHERE id IN (SELECT id FROM u WHERE a < 9)", "3,30,7 4,40,7 1,7,10 2,9,7"},
		{"UPDATE t SET a = NULL WHERE id > 99; DELETE FROM t WHERE NULL", "3,30,7 4,40,7 1,7,10 2,9,7"},
		{"DELETE FROM t WHERE a > (SELECT avg(a) + 10 FROM t)", "3,30,7 1,7,10 2,9,7"},
		{"DELETE FROM t AS x WHERE EXISTS (SELECT 1 FROM u WHERE u.id = x.id)", "3,30,7 1,7,10"},
		{"UPDATE t SET A = '5' WHERE _load = 1", "1,7,10 3,5,7"},
	} {
		must(t, statements.Execute(t.Context(), s, step[0]))
		wantAnswer(t, s, "SELECT * FROM t", "id,a,_row "+step[1])
	}
	for sql, cause := range map[string]string{
		"UPDATE t SET a = 2.5": "2.5", "UPDATE t SET id = NULL": "NOT NULL", "UPDATE t SET a = 1, a = 2": "twice",
		"UPDATE t SET b = 1": "no column", "UPDATE t SET _load = 1": "no column", "UPDATE t SET a = sum(a)": "sum",
		"DELETE FROM t WHER": "expected", "DELETE FROM v": "view", "DELETE FROM t LIMIT 1": "LIMIT", "DELETE FROM t WHERE b = 1": "no column",
	} {
		wantStatementRefused(t, s, sql, cause)
	}
	wantAnswer(t, s, "SELECT * FROM t", "id,a,_row 1,7,10 3,5,7")
	must(t, statements.Execute(t.Context(), s, "DELETE FROM t"))
	wantAnswer(t, s, "SELECT count(*) AS n, max(a) AS a FROM t", "n,a 0,")
}

func TestRacingUpdatesAreSerial(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t (n INT); INSERT INTO t VALUES (0)")
	executeTogether(t, s, slices.Repeat([]string{"UPDATE t SET n = n + 1"}, 8)...)
	wantAnswer(t, s, "SELECT * FROM t", "n 8")
	for range 10 {
		must(t, statements.Execute(t.Context(), s, "INSERT OVERWRITE t VALUES (0), (1)"))
		executeTogether(t, s, "UPDATE t SET n = 1 WHERE n = 0", "UPDATE t SET n = 0 WHERE n = 1")
		wantAnswer(t, s, "SELECT count(DISTINCT n) AS d FROM t", "d 1")
	}
}

func TestPrimaryKey(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t (a STRING, b DOUBLE, n INT); INSERT INTO t VALUES ('x', 0, 1), ('x', 1, 2), ('y', NULL, 3)")
	const setKey = "ALTER TABLE t SET TBLPROPERTIES ('primary_key'='%s')"
	for key, cause := range map[string]string{"a": `a="x"`, "a,b": "no value", "c": "not a column", "n,N": "twice"} {
		wantStatementRefused(t, s, fmt.Sprintf(setKey, key), cause)
	}
	must(t, statements.Execute(t.Context(), s, "DELETE FROM t WHERE b IS NULL;"+fmt.Sprintf(setKey, "a, b")))
	must(t, statements.Execute(t.Context(), s, "INSERT INTO t VALUES ('x', '-0.0', 4), ('y', 1, 5); UPDATE t SET n = 6 WHERE n = 2"))
	for sql, cause := range map[string]string{
		"INSERT INTO t VALUES ('z', 1, 1), ('z', 1, 2)": "data row 2", "INSERT OVERWRITE t VALUES ('z', 1, 1), ('z', 1, 2)": "repeats",
		"INSERT INTO t VALUES (NULL, 1, 1)": "no value", "UPDATE t SET a = 'x' WHERE a = 'y'": "already has", "UPDATE t SET b = 9": "repeats",
	} {
		wantStatementRefused(t, s, sql, cause)
	}
	wantAnswer(t, s, "SELECT a, n FROM t", "a,n x,4 y,5 x,6")

	keyed, err := s.Table("t")
	must(t, err)
	var streams sync.WaitGroup
	for range 6 {
		streams.Go(func() {
			if err := keyed.Append(t.Context(), []byte("new,1,7\n")); err != nil {
				t.Error(err)
			}
		})
	}
	executeTogether(t, s, slices.Repeat([]string{"INSERT INTO t VALUES ('new', 1, 7)"}, 6)...)
	streams.Wait()
	wantAnswer(t, s, "SELECT a, n FROM t", "a,n x,4 y,5 x,6 new,7")
}

func TestPrimaryKeyFollowsItsColumn(t *testing.T) {
	s := storeAfter(t, `CREATE TABLE t (id STRING, n INT) TBLPROPERTIES ('primary_key'='id'); INSERT INTO t VALUES ('1', 1), ('2', 2);
		INSERT INTO t VALUES ('3', 3); ALTER TABLE t COMPACT 'major'; ALTER TABLE t RENAME COLUMN id TO k; INSERT INTO t VALUES ('1', 4)`)
	wantAnswer(t, s, "SELECT * FROM t", "k,n 2,2 3,3 1,4")
	wantStatementRefused(t, s, "ALTER TABLE t DROP COLUMN k", "primary_key")
	must(t, statements.Execute(t.Context(), s, "INSERT INTO t VALUES ('02', 5)"))
	wantStatementRefused(t, s, "ALTER TABLE t ALTER COLUMN k TYPE INT", "2")
	must(t, statements.Execute(t.Context(), s, "DELETE FROM t WHERE n = 5"))
	must(t, statements.Execute(t.Context(), s, "ALTER TABLE t ADD COLUMN part INT DEFAULT 1; ALTER TABLE t SET TBLPROPERTIES ('primary_key'='k,part')"))
	must(t, statements.Execute(t.Context(), s, "INSERT INTO t VALUES ('2', 6, 1), ('3', 7, 2)"))
	wantAnswer(t, s, "SELECT * FROM t", "k,n,part 3,3,1 1,4,1 2,6,1 3,7,2")
}

func TestUpsertOfMoreKeysThanFitInMemory(t *testing.T) {
	s, err := engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true, Memory: 32 << 20})
	must(t, err)
	defer func() { must(t, s.Close()) }()
	const numbers = "SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n AS id FROM d a, d b, d c, d, d e"
	must(t, statements.Execute(t.Context(), s, `CREATE TABLE d (n INT); INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		CREATE TABLE t TBLPROPERTIES ('primary_key'='id') AS `+numbers+"; INSERT INTO t SELECT id * 2 FROM t"))
	wantAnswer(t, s, "SELECT count(*) AS n, count(DISTINCT id) AS d FROM t", "n,d 150000,150000")
	wantStatementRefused(t, s, "INSERT INTO t SELECT id FROM t UNION ALL SELECT 77", `id="77"`)
}
