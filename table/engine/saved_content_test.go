package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

// This file says what testdata/store-v1.tar.gz holds. The rows come from formulas, not
// from a library, so that nothing can change them.

const (
	kindColumns = "flag BOOLEAN, small SMALLINT, run INT, rising BIGINT, few BIGINT, price DECIMAL(9,2), wide DECIMAL(38,4), " +
		"round DOUBLE, exact DOUBLE, day DATE, moment TIMESTAMP, instant TIMESTAMPTZ, word STRING, city VARCHAR(9), code CHAR(2), " +
		"raw BINARY, list ARRAY<INT>, pair STRUCT<a INT, b STRING>, tags MAP<STRING,INT>, nothing STRING"
	kindHeader = "flag,small,run,rising,few,price,wide,round,exact,day,moment,instant,word,city,code,raw,list,pair,tags,nothing\n"
	callHeader = "id,city,note\n"
	tickLoads  = 520 // enough to finish a generation of the log
)

var savedCodecs = []string{"snappy", "zstd", "none"}

func linesOf(from, to int, line func(int) string) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		text.WriteString(line(n))
	}
	return text.String()
}

func kindRow(n int) string {
	if n == 290 {
		return "true" + strings.Repeat(",", strings.Count(kindHeader, ",")) + "\n"
	}
	return fmt.Sprintf(`%v,%d,%d,%d,%d,%d.25,1234567890123456789012345678%d.0001,%d.5,%d.141592653589793e+100,2024-02-%02d,`+
		`1969-12-31 23:59:%02d.000001,2024-03-01 10:%02[11]d:00+00,wörd number %d,%s,k%d,\xFF%[12]d,"[%[12]d,null]","{""a"":%[12]d,""b"":""x""}","{""k"":%[12]d}",`+"\n",
		n%3 == 0, n*37%101-50, n/50*1000+n/100, n*1000003+n%2, []int64{-1 << 60, 7, 1 << 50}[n%3], n, n, n, []int{1, 3}[n%2], 1+n%29,
		n%60, n, []string{"Oslo", "Rome", "Lima"}[n%3], n%10)
}

// callRow is long so that a thousand need data files. Every order sorts them by id.
func callRow(n int) string {
	return fmt.Sprintf("%d,city%d,call %d%s\n", n, n/500, n*7919, strings.Repeat(" and on", 20))
}

func callsWithout(to int, deleted func(int) bool) string {
	return callHeader + linesOf(0, to, func(n int) string {
		if deleted(n) {
			return ""
		}
		return callRow(n)
	})
}

func tickRow(n int) string { return fmt.Sprintln(n) }

func fillKinds(t *testing.T, s *engine.Store) {
	for _, codec := range savedCodecs {
		must(t, statements.Execute(t.Context(), s, fmt.Sprintf("CREATE TABLE kinds_%s (%s) TBLPROPERTIES (compression=%[1]s)", codec, kindColumns)))
		_, err := statements.LoadInto(t.Context(), s, "kinds_"+codec, save(t, kindHeader+linesOf(0, 300, kindRow)), engine.LoadOptions{})
		must(t, err)
	}
}

// fillSavedStore uses every other feature that leaves a mark on the disk.
func fillSavedStore(t *testing.T, s *engine.Store) {
	run := func(script string) { t.Helper(); must(t, statements.Execute(t.Context(), s, script)) }
	find := func(name string) *engine.Table {
		found, err := s.Table(name)
		must(t, err)
		return found
	}
	load := func(into, name, content string) {
		t.Helper()
		_, err := find(into).Load(t.Context(), name, strings.NewReader(content), engine.LoadOptions{})
		must(t, err)
	}

	run(`CREATE TABLE calls (id BIGINT NOT NULL, city STRING, note STRING) TBLPROPERTIES (compression=none, dictionary_include='city');
		CREATE INDEX by_id ON calls (id) USING btree; CREATE INDEX by_city ON calls (city) USING bloom;
		CREATE INDEX by_note ON calls (note) USING ngram`)
	load("calls", "a.csv", callHeader+linesOf(0, 1000, callRow)) // version 4
	load("calls", "b.csv", callHeader+linesOf(1000, 1010, callRow))
	run("DELETE FROM calls WHERE id % 100 = 7; ALTER TABLE calls COMPACT 'major'")
	load("calls", "c.csv", callHeader+linesOf(1010, 2010, callRow))
	run(`DELETE FROM calls WHERE id BETWEEN 990 AND 1020;
		CREATE VIEW early AS SELECT id FROM calls WHERE id < 3;
		CREATE MATERIALIZED VIEW totals WITH DEFERRED REFRESH AS SELECT city, count(*) AS n FROM calls GROUP BY city;
		REFRESH MATERIALIZED VIEW totals;
		CREATE TABLE arranged (id BIGINT, city STRING, note STRING) TBLPROPERTIES (sort_columns='city,id', bucket_columns='id', bucket_number='3')`)
	load("arranged", "a.csv", callHeader+linesOf(0, 600, callRow))

	run("CREATE TABLE people (id INT, name STRING, old INT) TBLPROPERTIES (primary_key='id')")
	load("people", "a.csv", "id,name,old\n1,Ann,0\n2,Bob,0\n3,Cy,0\n") // version 1
	load("people", "b.csv", "id,name,old\n2,Bo,0\n")
	load("people", "wrong.csv", "id,name,old\n1,Wrong,0\n")
	run(`UNDO LOAD 3 ON people; DELETE FROM people; RESTORE TABLE people TO VERSION 4; UPDATE people SET name = 'Di' WHERE id = 3;
		ALTER TABLE people DROP COLUMN old; ALTER TABLE people ADD COLUMN score INT DEFAULT 5;
		ALTER TABLE people RENAME COLUMN name TO called; ALTER TABLE people ALTER COLUMN score TYPE DECIMAL(4,1);
		CREATE TABLE gone AS SELECT 1 AS n; DROP TABLE gone;
		CREATE TABLE purged AS SELECT id FROM people; DELETE FROM purged WHERE id = 2; PURGE TABLE purged;
		CREATE TABLE t (n INT)`)
	for n := range tickLoads {
		run(fmt.Sprintf("INSERT INTO t VALUES (%d)", n))
	}
	run("ALTER TABLE t COMPACT 'minor'")
	must(t, streaming(linesOf(tickLoads, tickLoads+3, tickRow))(s))

	run("CREATE TABLE widened")
	load("widened", "a.csv", "n,day\n1,2024-01-01\n")
	load("widened", "b.csv", "n,day\n2.5,2024-01-02 03:04:05\n")
	keepFiles(t, find("widened"))
}

var savedFiles = []struct {
	area          manifest.Area
	name, content string
}{
	{manifest.AreaWaiting, "upload.csv.part", "n,day\n3,"},
	{manifest.AreaRejected, "torn.csv", "n,day\n4,\"2024"},
}

func keepFiles(t *testing.T, into *engine.Table) {
	to, err := into.Destination(0, nil)
	must(t, err)
	for _, file := range savedFiles {
		begin := to.Begin
		if file.area == manifest.AreaWaiting {
			begin = to.BeginWaiting
		}
		d, err := begin(file.name)
		must(t, err)
		must(t, d.WriteAt(t.Context(), []byte(file.content), 0))
		if err := d.Commit(t.Context()); (err != nil) != (file.area == manifest.AreaRejected) {
			t.Fatalf("%s: %v", file.name, err)
		}
	}
}

// savedAnswers are what the store must give, by table and steps.
func savedAnswers() map[string]string {
	answers := map[string]string{
		"calls":                        callsWithout(2010, func(n int) bool { return n < 1010 && n%100 == 7 || n >= 990 && n <= 1020 }),
		"calls/at:4":                   callHeader + linesOf(0, 1000, callRow),
		"calls/at:6":                   callsWithout(1010, func(n int) bool { return n%100 == 7 }),
		"calls/id=1500":                callHeader + callRow(1500),
		"calls/city=city4":             callHeader + linesOf(2000, 2010, callRow),
		"calls/note like '%l 79190 %'": callHeader + callRow(10),
		"calls/select:_load,_file,min(id) as id/order:id": "_load,_file,id\n1,a.csv,0\n3,c.csv,1021\n",
		"arranged/order:id":             callHeader + linesOf(0, 600, callRow),
		"arranged/city=city1 and id=77": callHeader,
		"arranged/id=577":               callHeader + callRow(577),
		"people":                        "id,called,score\n1,Ann,5.0\n2,Bo,5.0\n3,Di,5.0\n",
		"people/at:1":                   "id,name,old\n1,Ann,0\n2,Bob,0\n3,Cy,0\n",
		"people/at:3":                   "id,name,old\n3,Cy,0\n2,Bo,0\n1,Wrong,0\n",
		"purged":                        "id\n1\n3\n",
		"t":                             "n\n" + linesOf(0, tickLoads+3, tickRow),
		"t/at:10":                       "n\n" + linesOf(0, 10, tickRow),
		"widened":                       "n,day\n1.0,2024-01-01 00:00:00\n2.5,2024-01-02 03:04:05\n",
	}
	for _, codec := range savedCodecs {
		answers["kinds_"+codec] = kindHeader + linesOf(0, 300, kindRow)
	}
	return answers
}

var savedViews = map[string]string{
	"early":  "id\n0\n1\n2\n",
	"totals": "city,n\ncity0,495\ncity1,485\ncity2,479\ncity3,500\ncity4,10\n",
}
