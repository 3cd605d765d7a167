package engine_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

// past is a store with a table t, and a clock that moves only when told.
type past struct {
	*testing.T
	store *engine.Store
	hours atomic.Int64
}

func newPast(t *testing.T, properties string) *past {
	p := &past{T: t}
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	p.store = openStore(t, t.TempDir(), engine.Options{Create: true, Clock: func() time.Time { return start.Add(time.Duration(p.hours.Load()) * time.Hour) }})
	p.run("CREATE TABLE t (k BIGINT, v STRING) " + properties)
	return p
}

func (p *past) run(sql string) {
	p.Helper()
	must(p.T, statements.Execute(p.Context(), p.store, sql))
}

func (p *past) refuses(sql, cause string) {
	p.Helper()
	if err := statements.Execute(p.Context(), p.store, sql); err == nil || !strings.Contains(err.Error(), cause) {
		p.Errorf("%s gave %v, want %q", sql, err, cause)
	}
}

func (p *past) table() *engine.Table {
	p.Helper()
	found, err := p.store.Table("t")
	must(p.T, err)
	return found
}

// send drops a file, whose rows are given with spaces between them.
func (p *past) send(name, rows string) {
	p.Helper()
	_, err := p.table().Load(p.Context(), name, strings.NewReader("k,v\n"+strings.ReplaceAll(rows, " ", "\n")+"\n"), engine.LoadOptions{})
	must(p.T, err)
}

func (p *past) read(steps ...string) string {
	rows, err := printed(p.table().Query(p.Context(), steps...))
	if err != nil {
		return err.Error()
	}
	return strings.Join(strings.Fields(rows), " ")
}

func (p *past) shows(want string, steps ...string) {
	p.Helper()
	if got := p.read(steps...); got != strings.TrimSpace("k,v "+want) {
		p.Errorf("%v gave %q, want %q", steps, got, want)
	}
}

func (p *past) says(want string, steps ...string) {
	p.Helper()
	if got := p.read(steps...); !strings.Contains(got, want) {
		p.Errorf("%v gave %q, want %q in it", steps, got, want)
	}
}

func (p *past) statuses(want string) {
	p.Helper()
	loads, err := engine.Loads(p.Context(), p.table())
	must(p.T, err)
	var got []manifest.Status
	for _, load := range loads {
		got = append(got, load.Status)
	}
	if fmt.Sprint(got) != "["+want+"]" {
		p.Errorf("the loads are %v, want %s", got, want)
	}
}

func TestAtReadsRetainedVersionsOnly(t *testing.T) {
	p := newPast(t, "TBLPROPERTIES (retention='10 hours')")
	for i := range 3 {
		p.hours.Add(2)
		p.send(fmt.Sprint(i, ".csv"), fmt.Sprint(i, ",a"))
	}
	p.shows("", "at:0")
	p.shows("1,a", "at:2", "k>0")
	p.shows("0,a", "at:2030-01-01T03:59:59Z")
	p.shows("0,a 1,a", "at:2030-01-01T05:00:00+01:00")
	p.says("versions 0 to 3", "at:4")
	p.says("in the future", "at:2030-01-01T06:00:01Z")
	p.says("before the table was created", "at:2029-01-01T00:00:00Z")
	p.says("with its zone", "at:2030-01-01T03:00:00")
	p.says("first step", "k>0", "at:1")
	p.says("first step", "at:2", "at:1")
	p.hours.Store(13)
	p.shows("0,a", "at:1")
	p.says("versions 1 to 3", "at:0")
	p.hours.Store(1000)
	p.shows("0,a 1,a 2,a", "at:3")
	p.refuses("RESTORE TABLE t TO VERSION 2", "versions 3 to 3")
	p.run("UNDO LOAD 1 ON t")
	p.shows("1,a 2,a")
	for _, bad := range []string{"30", "-1 days", "1 fortnight", "5ms", "999999999 days", ""} {
		p.refuses("ALTER TABLE t SET TBLPROPERTIES (retention='"+bad+"')", "retention cannot be")
	}
}

func TestUndoForgetsTheFile(t *testing.T) {
	for _, earlier := range []int{0, 20} { // with many, the index of the name is kept between drops
		p := newPast(t, "")
		for i := range earlier {
			p.send("a.csv", fmt.Sprint(-1-i, ",z"))
		}
		undo := func(load int) { p.run(fmt.Sprintf("UNDO LOAD %d ON t", earlier+load)) }
		p.send("a.csv", "1,a")
		p.send("a.csv", "1,a 2,b")
		p.send("b.csv", "3,c")
		undo(2)
		p.shows("1,a 3,c", "k>0")
		p.send("a.csv", "1,a")
		p.send("a.csv", "1,a 2,b")
		p.shows("3,c 1,a 2,b", "k>0")
		p.statuses(strings.Repeat("loaded ", earlier) + "undone undone loaded duplicate loaded")
		undo(5)
		undo(1)
		p.send("a.csv", "1,a")
		p.shows("3,c 1,a", "k>0")
	}
}

func TestUndoOfAnOverwrite(t *testing.T) {
	p := newPast(t, "")
	p.run("INSERT INTO t VALUES (1,'a'); INSERT OVERWRITE t VALUES (2,'b'); INSERT OVERWRITE t VALUES (3,'c'); INSERT INTO t VALUES (4,'d')")
	p.refuses("UNDO LOAD 2 ON t", "replaced by load 3")
	p.refuses("UNDO LOAD 9 ON t", "no such load")
	p.run("UNDO LOAD 3 ON t")
	p.refuses("UNDO LOAD 3 ON t", "undone in version 5")
	p.shows("2,b 4,d")
	p.statuses("undone loaded undone loaded")
	p.hours.Add(31 * 24)
	p.refuses("UNDO LOAD 2 ON t", "past the table's retention")
}

func TestUndoOfUpsertsInAnyOrder(t *testing.T) {
	files := []string{"1,a 2,a 3,a", "1,b 2,b 4,b", "1,c 3,c 4,c", "1,d 2,d 5,d"}
	for _, order := range []string{"234", "243", "324", "342", "423", "432", "1234", "3142"} {
		p := newPast(t, "TBLPROPERTIES (primary_key='k')")
		for i, rows := range files {
			p.send(fmt.Sprint(i, ".csv"), rows)
		}
		for done := range order {
			p.run("UNDO LOAD " + order[done:done+1] + " ON t")
			var latest [6]string
			for i, rows := range files {
				for row := range strings.FieldsSeq(rows) {
					if !strings.Contains(order[:done+1], fmt.Sprint(i+1)) {
						latest[row[0]-'0'] = row
					}
				}
			}
			p.shows(strings.Join(strings.Fields(strings.Join(latest[:], " ")), " "), "order:k")
		}
	}
}

func TestUndoOfAnOverwriteKeepsKeysUnique(t *testing.T) {
	p := newPast(t, "TBLPROPERTIES (primary_key='k')")
	p.run("INSERT INTO t VALUES (1,'a'),(2,'a'); INSERT OVERWRITE t VALUES (3,'b'); INSERT INTO t VALUES (1,'c'); UNDO LOAD 2 ON t")
	p.shows("2,a 1,c")
	p.run("UNDO LOAD 3 ON t")
	p.shows("1,a 2,a")
}

func TestUndoOfUpdates(t *testing.T) {
	p := newPast(t, "")
	p.run("INSERT INTO t VALUES (1,'a'),(2,'a'); UPDATE t SET v='b' WHERE k=1; UPDATE t SET v='c' WHERE k=1")
	p.refuses("UNDO LOAD 2 ON t", "load 3 has changed its rows")
	p.run("UNDO LOAD 3 ON t; UNDO LOAD 2 ON t")
	p.shows("1,a 2,a")
}

func TestUndoAfterCompaction(t *testing.T) {
	p := newPast(t, "TBLPROPERTIES (primary_key='k')")
	p.run("INSERT INTO t VALUES (1,'a'),(2,'a'); INSERT INTO t VALUES (1,'b'),(2,'b'); INSERT INTO t VALUES (2,'c')")
	p.run("ALTER TABLE t COMPACT 'major'; CLEAN FILES FOR TABLE t; UNDO LOAD 2 ON t")
	p.shows("1,a 2,c")
	p.shows("1,b 2,b", "at:2")
}

func TestUndoBringsBackNoRowThatDoesNotFit(t *testing.T) {
	p := newPast(t, "")
	p.run("INSERT INTO t VALUES (1,'a'),(1,'a'); INSERT OVERWRITE t VALUES (2,'b'); ALTER TABLE t SET TBLPROPERTIES (primary_key='k')")
	p.refuses("UNDO LOAD 2 ON t", "older than the table's primary_key")
	p.shows("2,b")
	p.run("ALTER TABLE t UNSET TBLPROPERTIES (primary_key); INSERT OVERWRITE t VALUES (100000,'c'); INSERT OVERWRITE t VALUES (3,'d')")
	p.run("ALTER TABLE t ALTER COLUMN k TYPE SMALLINT")
	p.refuses("UNDO LOAD 4 ON t", `no longer fits the column "k"`)
	p.run("RESTORE TABLE t TO VERSION 5; ALTER TABLE t ALTER COLUMN k TYPE INT; UNDO LOAD 3 ON t")
	p.shows("2,b")
}

func TestRestoreIsANewVersionThatViewsFollow(t *testing.T) {
	p := newPast(t, "")
	p.run("INSERT INTO t VALUES (1,'a'); CREATE MATERIALIZED VIEW m AS SELECT v, sum(k) AS s FROM t GROUP BY v")
	for _, step := range [][2]string{
		{"INSERT INTO t VALUES (2,'a')", "3"}, {"INSERT OVERWRITE t VALUES (4,'a')", "4"}, {"RESTORE TABLE t TO VERSION 2", "3"},
		{"UNDO LOAD 1 ON t", "2"}, {"RESTORE TABLE t TO VERSION 3", "4"}, {"UNDO LOAD 3 ON t", "3"},
	} {
		p.run(step[0])
		for range 2 {
			wantAnswer(t, p.store, "SELECT s FROM m", "s "+step[1])
			p.shows("1,a", "at:1", "select:sum(k) as k,v")
			must(t, p.store.RefreshViews(t.Context()))
		}
	}
	p.statuses("loaded loaded undone")
	p.run("ALTER TABLE t SET TBLPROPERTIES (retention='90 days', header='true'); RESTORE TABLE t TO VERSION 1")
	now, err := p.table().Snapshot(t.Context())
	must(t, err)
	defer now.Close()
	if got := fmt.Sprint(now.Version(), now.Properties()); got != "9 map[retention:90 days]" {
		t.Errorf("the version and properties are %s", got)
	}
}

func TestDropAndUndrop(t *testing.T) {
	p := newPast(t, "")
	p.run("INSERT INTO t VALUES (1,'a'); CREATE VIEW w AS SELECT * FROM t; CREATE MATERIALIZED VIEW m AS SELECT k FROM t")
	p.refuses("DROP TABLE t", `materialized view "m"`)
	p.refuses("DROP TABLE IF EXISTS m", "DROP MATERIALIZED VIEW")
	p.refuses("DROP MATERIALIZED VIEW m; DROP TABLE t", `view "w"`)
	p.run("DROP VIEW w; DROP TABLE t; DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT 2 AS k, 'b' AS v")
	p.refuses("UNDROP TABLE t", "already exists")
	p.refuses("UNDROP TABLE u", "no dropped table")
	p.refuses("DROP TABLE u", "no table")
	p.run("DROP TABLE t; CREATE TABLE t")
	must(t, statements.RemoveEmptyTable(t.Context(), p.store, "t"))
	p.run("UNDROP TABLE t")
	p.shows("2,b")
	must(t, statements.RenameTable(t.Context(), p.store, "t", "u"))
	p.run("UNDROP TABLE t")
	p.shows("1,a")
	p.run("DROP TABLE t")
	p.hours.Add(30 * 24)
	p.refuses("UNDROP TABLE t", "retention has run out")
}

func TestFileInFlightToADroppedTableIsKept(t *testing.T) {
	p := newPast(t, "")
	to, err := p.table().Destination(0, nil)
	must(t, err)
	file, err := to.Begin("a.csv")
	must(t, err)
	must(t, file.WriteAt(t.Context(), []byte("k,v\n1,a\n"), 0))
	p.run("DROP TABLE t")
	if err := file.Commit(t.Context()); err == nil || !strings.Contains(err.Error(), "has been dropped") {
		t.Errorf("the drop gave %v", err)
	}
	p.run("UNDROP TABLE t")
	p.shows("")
	p.statuses("rejected")
	if kept, err := p.table().Files().Find(manifest.AreaRejected, "a.csv"); err != nil || kept.Size != 8 {
		t.Errorf("kept %+v: %v", kept, err)
	}
}
