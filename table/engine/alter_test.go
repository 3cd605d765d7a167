package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

// altered is a store whose table t is being altered.
type altered struct {
	*testing.T
	store *engine.Store
	files int
}

func newAltered(t *testing.T, script string) *altered {
	return &altered{T: t, store: storeAfter(t, script)}
}

func (a *altered) run(script string) {
	a.Helper()
	must(a.T, statements.Execute(a.Context(), a.store, script))
}

func (a *altered) load(name, content string) {
	a.Helper()
	target, err := a.store.Table("t")
	must(a.T, err)
	a.files++
	_, err = target.Load(a.Context(), fmt.Sprint(a.files, name), strings.NewReader(content), engine.LoadOptions{})
	must(a.T, err)
}

func (a *altered) want(sql, rows string) {
	a.Helper()
	wantAnswer(a.T, a.store, sql, rows)
}

func (a *altered) refuse(statement, cause string) {
	a.Helper()
	if err := statements.Execute(a.Context(), a.store, statement); err == nil || !strings.Contains(err.Error(), cause) {
		a.Errorf("%s gave %v, want an error with %q", statement, err, cause)
	}
}

func numbered(header string, rows int) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range rows {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestDefaultsFillOnlyRowsThatLackTheColumn(t *testing.T) {
	for _, setting := range []string{"sort_scope=no_sort", "sort_columns='c,n'", "bucket_columns=c", "dictionary_include=c"} {
		t.Run(setting, func(t *testing.T) {
			a := newAltered(t, "CREATE TABLE t TBLPROPERTIES (header=true)")
			a.load(".csv", numbered("id", 3000))
			a.run("ALTER TABLE t ADD COLUMN c STRING DEFAULT 'x'; ALTER TABLE t ADD n DECIMAL(5,2) NOT NULL DEFAULT -1.5")
			a.run("ALTER TABLE t SET TBLPROPERTIES (" + setting + ")")
			a.load(".csv", "id,c\n-1,\n")
			a.load(".csv", numbered("id", 2000))
			a.load(".jsonl", `{"id":-5}`+"\n")
			a.run("INSERT INTO t (id) VALUES (-2); INSERT INTO t VALUES (-3, NULL, 2), (-4, 'y', 3)")
			for _, index := range []string{"bloom", "btree", "ngram"} {
				a.want("SELECT c, count(*) AS n FROM t GROUP BY c ORDER BY c", "c,n x,5002 y,1 ,2")
				a.want("SELECT count(*) AS n FROM t WHERE c = 'x' AND n = -1.5", "n 5002")
				a.want("SELECT id FROM t WHERE c IS NULL ORDER BY id", "id -3 -1")
				a.want("SELECT count(c) AS n, min(c) AS a, min(n) AS b FROM t", "n,a,b 5003,x,-1.50")
				a.want("SELECT * FROM t WHERE id = 2999", "id,c,n 2999,x,-1.50")
				a.want("SELECT c, id FROM t ORDER BY c, id DESC LIMIT 1", "c,id x,2999")
				a.run(fmt.Sprintf("CREATE INDEX by_%s ON t (c) USING %[1]s", index))
			}
			a.load(".csv", "id,c,n,more\n-6,z,1,7\n") // an inferred table still takes new columns
			a.want("SELECT sum(more) AS n FROM t", "n 7")
		})
	}
}

func TestDefaultsAreChecked(t *testing.T) {
	a := newAltered(t, `CREATE TABLE t (id INT, day DATE DEFAULT DATE '2024-1-5', ok BOOLEAN DEFAULT TRUE,
		at TIMESTAMPTZ DEFAULT '2024-01-01 09:00:00+09:00'); INSERT INTO t (id) VALUES (1)`)
	a.want("SELECT day, ok, hour(at) AS h FROM t", "day,ok,h 2024-01-05,true,0")
	a.refuse("ALTER TABLE t ADD c INT DEFAULT 1.5", `"1.5"`)
	a.refuse("ALTER TABLE t ADD c INT DEFAULT 'many'", `"many"`)
	a.refuse("ALTER TABLE t ADD c INT NOT NULL", "give it a DEFAULT")
	a.refuse("ALTER TABLE t ADD c TIMESTAMPTZ DEFAULT '2024-01-01 09:00:00'", "offset")
	a.refuse("ALTER TABLE t ADD c DATE DEFAULT now()", "a constant")
	a.refuse("ALTER TABLE t ADD ID INT", "already has")
	a.refuse("ALTER TABLE t ADD _load INT", "hidden")
	a.run("ALTER TABLE t ADD IF NOT EXISTS id INT; ALTER TABLE t DROP IF EXISTS c")
}

func TestDropAndRenameColumns(t *testing.T) {
	a := newAltered(t, `CREATE TABLE t (id INT, city STRING, note STRING) TBLPROPERTIES (sort_columns='city,id');
		INSERT INTO t VALUES (1, 'Oslo', 'old'); CREATE INDEX notes ON t (note) USING bloom; CREATE VIEW v AS SELECT note FROM t`)
	a.refuse("ALTER TABLE t DROP COLUMN city", "sort_columns")
	a.refuse("ALTER TABLE t DROP COLUMN note", `"notes"`)
	a.run("DROP INDEX notes ON t")
	a.refuse("ALTER TABLE t DROP COLUMN note", `view "v"`)
	a.refuse("ALTER TABLE t RENAME note TO remark", `view "v"`)
	a.refuse("ALTER TABLE t RENAME city TO ID", "twice")
	a.run("DROP VIEW v; ALTER TABLE t DROP note; ALTER TABLE t ADD note STRING; ALTER TABLE t RENAME city TO town; ALTER TABLE t RENAME town TO place")
	a.load(".csv", "id,City,note\n2,Rome,a\n3,Bern,b\n")
	a.load(".csv", "town,id\nRiga,4\n")
	a.load(".jsonl", `{"id":5,"city":"Kyiv"}`+"\n")
	a.want("SELECT * FROM t", "id,place,note 1,Oslo, 3,Bern,b 2,Rome,a 4,Riga, 5,Kyiv,")
	a.run("ALTER TABLE t ADD city STRING")
	a.load(".csv", "id,city\n6,Lima\n")
	a.run("ALTER TABLE t RENAME TO u")
	a.want("SELECT place, city FROM u WHERE id = 6", "place,city ,Lima")
}

func TestRetypeRefusesToLoseAValue(t *testing.T) {
	for _, c := range []struct{ from, value, to, named string }{
		{"BIGINT", "3000000000", "INT", "3000000000"},
		{"BIGINT", "9007199254740993", "DOUBLE", "9007199254740993"},
		{"DECIMAL(5,2)", "1.25", "DECIMAL(5,1)", "1.25"},
		{"STRING", "'007'", "INT", "007"},
		{"STRING", "'abc'", "VARCHAR(2)", "abc"},
		{"INT", "2", "BOOLEAN", `"2"`},
		{"TIMESTAMP", "'2024-01-01 09:00:00'", "DATE", "09:00"},
		{"TIMESTAMP", "'2024-01-01 09:00:00'", "TIMESTAMPTZ", "09:00"},
	} {
		a := newAltered(t, fmt.Sprintf("CREATE TABLE t (c %s) TBLPROPERTIES (time_zone='Asia/Tokyo'); INSERT INTO t VALUES (%s)", c.from, c.value))
		a.refuse("ALTER TABLE t ALTER COLUMN c TYPE "+c.to, c.named)
	}
	a := newAltered(t, "CREATE TABLE t (c INT); INSERT INTO t VALUES (1); ALTER TABLE t ALTER c TYPE DECIMAL(5,2); ALTER TABLE t ADD d DOUBLE DEFAULT 0.5")
	a.refuse("ALTER TABLE t ALTER c TYPE STRING", `"1.00"`)
	a.refuse("ALTER TABLE t ALTER d TYPE INT", `"0.5"`)
}

func TestAlteredColumnsSurviveDeletesCompactionAndUndo(t *testing.T) {
	a := newAltered(t, "CREATE TABLE t (c STRING); INSERT INTO t VALUES ('1.5'), ('2.25'); INSERT INTO t VALUES ('3')")
	a.run("ALTER TABLE t ALTER c TYPE DECIMAL(5,2); ALTER TABLE t ADD d INT DEFAULT 1; ALTER TABLE t ALTER d TYPE DECIMAL(3,1)")
	a.refuse("ALTER TABLE t ALTER d TYPE STRING", `"1.0"`)
	a.run("INSERT INTO t VALUES (4, NULL); UPDATE t SET c = 5 WHERE c = 3 AND d = 1")
	for range 2 {
		a.want("SELECT * FROM t ORDER BY c", "c,d 1.50,1.0 2.25,1.0 4.00, 5.00,1.0")
		a.run("ALTER TABLE t COMPACT 'major'")
	}

	a = newAltered(t, "CREATE TABLE t (c STRING); INSERT INTO t VALUES ('1'), ('none'); DELETE FROM t WHERE c = 'none'")
	a.refuse("ALTER TABLE t ALTER c TYPE INT", `"none"`)
	a.run("INSERT OVERWRITE t VALUES ('2'); ALTER TABLE t ALTER c TYPE INT")
	a.refuse("UNDO LOAD 2 ON t", `"none"`)
	a.want("SELECT * FROM t", "c 2")
}

func TestRetypedColumnsFilterAndOrderAsTheirNewType(t *testing.T) {
	for _, first := range []string{"BIGINT", "STRING"} {
		a := newAltered(t, "CREATE TABLE t (c "+first+") TBLPROPERTIES (sort_columns=c, dictionary_include=c); CREATE INDEX i ON t (c) USING btree")
		a.load(".csv", numbered("c", 3000))
		a.run("CREATE MATERIALIZED VIEW m AS SELECT max(c) AS c FROM t")
		for _, c := range []struct{ to, greatest, below string }{
			{"STRING", "999", "1112"}, {"INT", "2999", "2"}, {"VARCHAR(4)", "999", "1112"}, {"BIGINT", "2999", "2"},
		} {
			for range 2 { // the second time asks for the order of text
				a.run("ALTER TABLE t ALTER c TYPE " + c.to)
			}
			for range 2 {
				a.want("SELECT max(c) AS c FROM t", "c "+c.greatest)
				a.want("SELECT * FROM m", "c "+c.greatest)
				must(t, a.store.RefreshViews(t.Context()))
			}
			a.want("SELECT c FROM t ORDER BY c DESC LIMIT 1", "c "+c.greatest)
			a.want("SELECT count(*) AS n FROM t WHERE c < '2'", "n "+c.below)
			a.want("SELECT c FROM t WHERE c = '1234'", "c 1234")
		}
	}
}

func TestRetypeAndALoadThatDoesNotFitNeverBothSucceed(t *testing.T) {
	for range 10 {
		a := newAltered(t, "CREATE TABLE t (c BIGINT); INSERT INTO t VALUES (1)")
		var retyped, inserted error
		var both sync.WaitGroup
		both.Go(func() { retyped = statements.Execute(t.Context(), a.store, "ALTER TABLE t ALTER c TYPE INT") })
		both.Go(func() { inserted = statements.Execute(t.Context(), a.store, "INSERT INTO t VALUES (3000000000)") })
		if both.Wait(); (retyped == nil) == (inserted == nil) {
			t.Fatalf("the retype gave %v and the insert %v", retyped, inserted)
		}
	}
}
