package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

const callRows = 20_000

func phoneOf(row int) uint64 {
	return 13e9 + rand.NewPCG(7, uint64(row)*0x9e3779b97f4a7c15).Uint64()%7e9
}

// referenceOf ends in a letter that few pages have.
func referenceOf(row int) string { return fmt.Sprintf("ref%d%c", row, 'J'+row/2000%16) }

func byNote(row int) string { return "note like '%" + referenceOf(row)[1:] + "%'" }

// callFile has a sorted id, two scattered ids, free text, a price and a small number.
func callFile(first, rows int) string {
	var text strings.Builder
	text.WriteString("id,phone,token,note,price,seconds\n")
	for row := first; row < first+rows; row++ {
		n := phoneOf(-1 - row)
		fmt.Fprintf(&text, "%d,%d,T%X,%s said %x and %x,%d.%02d,%d\n", row, phoneOf(row), n, referenceOf(row), n*n, n*n*n, n%1e6, n%100, n%5000)
	}
	return text.String()
}

type indexedSales struct {
	*testing.T
	dir   string
	store *engine.Store
	sales *engine.Table
}

func newIndexedSales(t *testing.T) *indexedSales {
	f := &indexedSales{T: t, dir: t.TempDir()}
	f.store = openStore(t, f.dir, engine.Options{Create: true})
	var err error
	f.sales, err = f.store.CreateTable(context.Background(), "sales")
	must(t, err)
	return f
}

func (f *indexedSales) load(name, content string) error {
	_, err := f.sales.Load(f.Context(), name, strings.NewReader(content), engine.LoadOptions{})
	return err
}

func (f *indexedSales) run(script string) {
	f.Helper()
	must(f.T, statements.Execute(f.Context(), f.store, script))
}

func (f *indexedSales) segments() []*manifest.Segment {
	now, err := f.sales.Snapshot(f.Context())
	must(f.T, err)
	return now.Segments()
}

func (f *indexedSales) sideFiles() []string {
	paths, err := filepath.Glob(filepath.Join(f.dir, "tables/*/segments/*.side"))
	must(f.T, err)
	return paths
}

// wantFound checks that a filter finds one row, and whether a kind of index helps.
func (f *indexedSales) wantFound(filter string, row int, kind string, helps bool) {
	f.Helper()
	wantRows(f.T, f.store, fmt.Sprintf("id\n%d\n", row), filter, "select:id")
	q, err := f.sales.Query(f.Context(), filter)
	must(f.T, err)
	defer q.Close()
	explained, err := q.Plan.Explain(f.Context())
	if must(f.T, err); strings.Contains(explained, kind+" index: skips") != helps {
		f.Errorf("want help from a %s index: %v; got\n%s", kind, helps, explained)
	}
}

func byPhone(row int) string { return fmt.Sprint("phone=", phoneOf(row)) }

func TestIndexServesEarlierAndLaterLoadsUntilDropped(t *testing.T) {
	f := newIndexedSales(t)
	must(t, f.load("a.csv", callFile(0, 9000)))
	f.wantFound(byPhone(77), 77, "btree", false)
	f.run("CREATE INDEX p ON sales (PHONE) USING btree; CREATE INDEX n ON sales USING ngram (note)")
	f.wantFound(byPhone(77), 77, "btree", true)
	must(t, errors.Join(f.load("b.csv", callFile(9000, 9000)), f.load("c.csv", callFile(18000, 3))))
	for _, row := range []int{77, 9077, 18001} {
		f.wantFound(byPhone(row), row, "btree", true)
		f.wantFound(byNote(row), row, "ngram", true)
	}
	before, err := f.sales.Query(t.Context(), byNote(77))
	must(t, err)
	defer before.Close()

	f.run("DROP INDEX N ON sales; DROP INDEX IF EXISTS n ON sales")
	f.wantFound(byNote(77), 77, "ngram", false)
	cleaned, err := upkeep.Clean(t.Context(), f.store, manifest.Retention)
	if must(t, err); cleaned.IndexFiles != 2 || len(f.sideFiles()) != 2 {
		t.Errorf("cleaned %+v, and left %v", cleaned, f.sideFiles())
	}
	if explained, err := before.Plan.Explain(t.Context()); err != nil || !strings.Contains(explained, "rows returned: 1 of") {
		t.Errorf("a query from before the drop gave %q, %v", explained, err)
	}
	must(t, f.store.Check(t.Context()))
}

func TestIndexOfAColumnThatWidens(t *testing.T) {
	f := newIndexedSales(t)
	must(t, f.load("a.csv", callFile(0, 9000)))
	f.run("CREATE INDEX p ON sales (phone) USING bloom")
	for i, wider := range []string{"1.5", "1e300"} {
		must(t, f.load(fmt.Sprint(i, ".csv"), "id,phone\n-1,"+wider+"\n"))
		f.wantFound(byPhone(77), 77, "bloom", false)
		f.run("CREATE INDEX IF NOT EXISTS p ON sales (phone) USING bloom")
		f.wantFound(byPhone(77), 77, "bloom", true)
	}
}

func TestLoadsBesideCreateIndexAreIndexed(t *testing.T) {
	f := newIndexedSales(t)
	must(t, f.load("first.csv", callFile(0, 5000)))
	var all sync.WaitGroup
	for writer := range 2 {
		all.Go(func() {
			for i := 1 + writer; i < 7; i += 2 {
				if err := f.load(fmt.Sprint(i, ".csv"), callFile(5000*i, 5000)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	f.run("CREATE INDEX p ON sales (phone) USING btree")
	all.Wait()
	for i, s := range f.segments() {
		if f.wantFound(byPhone(5000*i), 5000*i, "btree", true); s.SideBytes() == 0 {
			t.Errorf("%s has no index data", s.File)
		}
	}
}

func TestAutomaticBloomFiltersGoToScatteredIDs(t *testing.T) {
	f := newIndexedSales(t)
	must(t, f.load("a.csv", callFile(0, callRows)))
	f.wantFound(byPhone(77), 77, "bloom", true)
	f.wantFound(fmt.Sprintf("token='T%X'", phoneOf(-1-77)), 77, "bloom", true)
	if s := f.segments()[0]; len(f.sideFiles()) != 2 || s.SideBytes()*10 > s.Bytes {
		t.Errorf("%v take %d of %d bytes", f.sideFiles(), s.SideBytes(), s.Bytes)
	}
}

func TestNoAutomaticBloomFilterWhereNonePays(t *testing.T) {
	for name, row := range map[string]func(row int, n uint64) string{
		"sorted ids":    func(row int, n uint64) string { return fmt.Sprintf("%d,K%09d,x said %x %x", row*1000, row, n*n, n*n*n) },
		"measures":      func(_ int, n uint64) string { return fmt.Sprintf("%d,%d.25,x said %x %x", n%5000, n, n*n, n*n*n) },
		"a narrow file": func(_ int, n uint64) string { return fmt.Sprintf("%d,1,1", n) },
	} {
		text := []byte("a,b,c\n")
		for i := range 2 * callRows {
			text = append(append(text, row(i, phoneOf(i))...), '\n')
		}
		f := newIndexedSales(t)
		if must(t, f.load("a.csv", string(text))); len(f.sideFiles()) > 0 || f.segments()[0].Inline() {
			t.Errorf("%s: side files %v", name, f.sideFiles())
		}
	}
}

func TestDamagedIndexIsAnErrorThatNamesItsFile(t *testing.T) {
	f := newIndexedSales(t)
	must(t, f.load("a.csv", callFile(0, 9000)))
	f.run("CREATE INDEX p ON sales (phone) USING bloom")
	path := f.sideFiles()[0]
	content, err := os.ReadFile(path)
	must(t, err)
	for _, damaged := range [][]byte{content[:len(content)-1], append(make([]byte, len(content)-200), content[len(content)-200:]...)} {
		must(t, os.WriteFile(path, damaged, 0o600))
		store := openStore(t, f.dir, engine.Options{ReadOnly: true})
		sales, err := store.Table("sales")
		must(t, err)
		q, err := sales.Query(t.Context(), byPhone(77))
		must(t, err)
		_, err = q.Plan.Explain(t.Context())
		for _, err := range []error{err, store.Check(t.Context())} {
			if !errors.Is(err, fault.Damaged) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v", err)
			}
		}
		q.Close()
	}
	must(t, os.WriteFile(path, content, 0o600))
}

func TestRefusedIndexStatements(t *testing.T) {
	f := newIndexedSales(t)
	f.run("CREATE TABLE t (n BIGINT, s STRING); CREATE INDEX i ON t (n) USING bloom")
	for statement, want := range map[string]string{
		"CREATE INDEX I ON t (s) USING bloom":    "already has an index",
		"CREATE INDEX j ON t (n) USING bloom":    `already has the bloom index "i"`,
		"CREATE INDEX j ON t (n) USING ngram":    "is BIGINT",
		"CREATE INDEX j ON t (n) USING hash":     "use bloom, btree or ngram",
		"CREATE INDEX j ON t (n)":                "USING bloom",
		"CREATE INDEX j ON t (n, s) USING btree": "one column",
		"CREATE INDEX j ON t (x) USING btree":    `no column "x"`,
		"DROP INDEX j ON t":                      `no index "j"`,
	} {
		if err := statements.Execute(t.Context(), f.store, statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
}
