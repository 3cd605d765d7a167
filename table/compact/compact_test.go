package compact_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

type fixture struct {
	*testing.T
	store *engine.Store
	table *engine.Table
}

func newFixture(t *testing.T, create string) *fixture {
	f := &fixture{T: t}
	var err error
	f.store, err = engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true, PageRows: 8, BlockBytes: 2048})
	f.must(err)
	t.Cleanup(func() { f.must(errors.Join(f.store.Check(context.Background()), f.store.Close())) })
	f.sql(create)
	f.table, err = f.store.Table("t")
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) sql(text string) {
	f.Helper()
	f.must(statements.Execute(f.Context(), f.store, text))
}

func (f *fixture) load(name, text string) error {
	_, err := f.table.Load(f.Context(), name, strings.NewReader(text), engine.LoadOptions{})
	return err
}

// numbered is a file whose ids belong to it alone.
func numbered(file, rows int) string {
	text := "id,k,note\n"
	for row := range rows {
		text += fmt.Sprintf("%d,%d,note %d\n", file*1000+row, (row*7+file)%11, row)
	}
	return text
}

func (f *fixture) loadMany(from, to int) {
	f.Helper()
	for i := from; i < to; i++ {
		f.must(f.load(fmt.Sprintf("%d.csv", i), numbered(i, 20)))
	}
}

func (f *fixture) rows(steps ...string) (rows []string) {
	f.Helper()
	q, err := f.table.Query(f.Context(), steps...)
	f.must(err)
	defer q.Close()
	f.must(q.Plan.Batches(f.Context(), func(batch *vector.Batch) error {
		for row := range batch.Rows {
			line := ""
			for _, v := range batch.Columns {
				line += fmt.Sprint(v.Type, v.Value(row))
			}
			rows = append(rows, line)
		}
		return nil
	}))
	return rows
}

func (f *fixture) state() (version uint64, segments int, stored int64) {
	now, err := f.table.Snapshot(f.Context())
	f.must(err)
	defer now.Close()
	for _, s := range now.AllSegments() {
		stored += s.Rows
	}
	return now.Version(), len(now.AllSegments()), stored
}

// compact checks that every version reads as it did, and that so many segments are left.
func (f *fixture) compact(kind string, want int) {
	f.Helper()
	latest, _, _ := f.state()
	read := func() (versions [][]string) {
		for v := uint64(1); v <= latest; v++ {
			at := fmt.Sprint("at:", v)
			versions = append(versions, append(f.rows(at), f.rows(at, "select:_load,_file")...))
		}
		return versions
	}
	before := read()
	f.sql("ALTER TABLE t COMPACT '" + kind + "'")
	for i, after := range read() {
		if !slices.Equal(after, before[i]) {
			f.Fatalf("version %d was\n%q\nand is now\n%q", i+1, before[i], after)
		}
	}
	if version, segments, _ := f.state(); version != latest || segments != want {
		f.Fatalf("version %d and %d segments, want %d and %d", version, segments, latest, want)
	}
}

func TestEveryVersionKeepsItsRowsInOrder(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t")
	f.loadMany(0, 6)
	f.compact("minor", 1)
	f.sql("DELETE FROM t WHERE k = 3; UNDO LOAD 2 ON t")
	f.loadMany(6, 9)
	f.compact("major", 1)
}

func TestWidenedColumnsStayApartWhileHistoryNeedsThem(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t")
	f.loadMany(0, 3)
	f.must(f.load("a.csv", "id,k,note\n1,1.5,x\n"))
	f.must(f.load("b.csv", "id,k,note\n2,2.5,y\n"))
	f.compact("major", 2)
	want := f.rows()
	f.sql("ALTER TABLE t SET TBLPROPERTIES (retention='0'); ALTER TABLE t COMPACT 'minor'")
	if _, segments, _ := f.state(); segments != 1 || !slices.Equal(f.rows(), want) {
		t.Errorf("%d segments hold %q", segments, f.rows())
	}
}

func TestAlteredColumnsSurvive(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t")
	f.loadMany(0, 2)
	f.sql("ALTER TABLE t ADD COLUMN n BIGINT DEFAULT 7; INSERT INTO t VALUES (1, 2, 'x', NULL); ALTER TABLE t DROP COLUMN note")
	f.sql("INSERT INTO t VALUES (3, 4, 5)")
	f.compact("major", 1)
}

func TestExpiredRowsAreLeftOut(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t TBLPROPERTIES (retention='0')")
	f.loadMany(0, 4)
	f.sql("DELETE FROM t WHERE id < 1005")
	want := f.rows()
	f.sql("ALTER TABLE t COMPACT 'major'")
	if _, _, stored := f.state(); stored != 55 || !slices.Equal(f.rows(), want) {
		t.Errorf("%d rows are stored, and these show: %q", stored, f.rows())
	}
	f.sql("DELETE FROM t WHERE id >= 0; ALTER TABLE t COMPACT 'major'")
	if _, segments, _ := f.state(); segments != 0 {
		t.Errorf("%d segments hold no row", segments)
	}
}

func TestSortedLoadsMergeIntoOneOrder(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t TBLPROPERTIES (sort_columns='k', sort_scope='global_sort')")
	f.loadMany(0, 8)
	want := f.rows("order:k,id", "select:k,id,_load,_file")
	f.sql("ALTER TABLE t COMPACT 'major'")
	if got := f.rows("select:k,id,_load,_file"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestResendsAreKnownAfterCompaction(t *testing.T) {
	for _, properties := range []string{"sort_columns=''", "sort_columns='k'"} {
		f := newFixture(t, "CREATE TABLE t TBLPROPERTIES ("+properties+")")
		for i := range 20 {
			f.must(f.load("day.csv", numbered(i, 20)))
		}
		f.must(f.load("wide.csv", "id,k,note,extra\n1,2,x,y\n"))
		f.sql("ALTER TABLE t COMPACT 'major'")
		for _, i := range []int{2, 19} {
			f.must(f.load("day.csv", numbered(i, 20)))
			err := f.load("day.csv", strings.Replace(numbered(i, 20), "note 1\n", "mended\n", 1))
			if want := fmt.Sprint("repeats most of the rows of load ", i+1, ";"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a correction gave %v, want %q", err, want)
			}
		}
		f.must(f.load("day.csv", numbered(19, 25)))
		if got := len(f.rows()); got != 20*20+1+5 {
			t.Errorf("%d rows", got)
		}
	}
}

func TestBackgroundMergesBesideLoadsAndReaders(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t")
	ctx, cancel := context.WithCancel(t.Context())
	var background sync.WaitGroup
	background.Go(func() { upkeep.KeepCompact(ctx, f.store) })
	defer background.Wait()
	defer cancel()
	f.loadMany(0, 100)
	want := f.rows()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		_, segments, _ := f.state()
		if got := f.rows(); len(got) != 2000 || !slices.Equal(got, want) || time.Now().After(deadline) {
			t.Fatalf("%d segments hold %d rows", segments, len(got))
		}
		if segments < 8 {
			return
		}
	}
}

func TestAutoCompactCanBeTurnedOff(t *testing.T) {
	f := newFixture(t, "CREATE TABLE t TBLPROPERTIES (auto_compact='false')")
	f.loadMany(0, 5)
	f.must(upkeep.CompactDue(t.Context(), f.store))
	_, off, _ := f.state()
	f.sql("ALTER TABLE t UNSET TBLPROPERTIES (auto_compact)")
	f.must(upkeep.CompactDue(t.Context(), f.store))
	if _, on, _ := f.state(); off != 5 || on != 1 {
		t.Errorf("%d segments when off and %d when on", off, on)
	}
}
