package segment_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/verify"
)

func TestCatalog(t *testing.T) {
	d := simdisk.New()
	_, err := openSmall(d.Start(nil), dirs.Options{})
	wantError(t, err, fault.NotFound)
	s, table := newTable(d.Start(nil))
	other := must(openSmall(d.Start(nil), dirs.Options{}))

	for name, want := range map[string]error{"t": fault.Exists, "": fault.Invalid, "_x": fault.Invalid, ".x": fault.Invalid, "a/b": fault.Invalid} {
		_, err := other.CreateTable(ctx, name, nil, nil)
		wantError(t, err, want)
	}
	must(other.CreateTable(ctx, "caf\xe9", nil, map[string]string{"k": "v"}))
	wantEqual(t, "tables", must(s.Catalog.Names()), []string{"caf\xe9", "t"})
	wantEqual(t, "properties", must(must(s.Table("caf\xe9")).Snapshot()).Properties(), map[string]string{"k": "v"})
	wantError(t, s.Catalog.Rename(ctx, "t", "caf\xe9"), fault.Exists)
	check(s.DropEmptyTable(ctx, "caf\xe9"))

	check(load(table, "a", 1))
	wantError(t, other.DropEmptyTable(ctx, "t"), fault.NotEmpty)
	check(other.Catalog.Rename(ctx, "t", "u"))
	wantEqual(t, "rows", rowsOf(must(s.Table("u"))), []int64{1})
	check(other.Catalog.Drop(ctx, "u"))
	wantError(t, load(table, "b", 2), fault.NotFound)
	wantEqual(t, "tables", must(s.Catalog.Names()), nil)

	_, err = must(openSmall(d.Start(nil), dirs.Options{ReadOnly: true})).CreateTable(ctx, "t", nil, nil)
	wantError(t, err, fault.ReadOnly)
}

func TestRefusesADirectoryInUse(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "thesis.txt"), nil, 0o600))
	_, err := segment.Open(ctx, dir, dirs.Options{Create: true})
	wantError(t, err, fault.Invalid)
	wantEqual(t, "entries", len(must(os.ReadDir(dir))), 1)
}

// TestRealDisk has several stores, as if in several processes, create one table and load at once.
func TestRealDisk(t *testing.T) {
	const writers, loadsEach = 6, 25
	dir := filepath.Join(t.TempDir(), "new", "store")
	var group sync.WaitGroup
	for pair := range int64(writers / 2) {
		group.Go(func() {
			s := must(segment.Open(ctx, dir, dirs.Options{Create: true}))
			defer disk.Release(s)
			s.Dir.Tuning.CheckpointRecords, s.Dir.Tuning.InlineBytes = 20, 200
			if _, err := s.CreateTable(ctx, "t", oneColumn, nil); !errors.Is(err, fault.Exists) {
				check(err)
			}
			var sharing sync.WaitGroup
			for writer := range int64(2) {
				sharing.Go(func() { loadAndReadBack(t, must(s.Table("t")), (pair*2+writer)*loadsEach, loadsEach) })
			}
			sharing.Wait()
		})
	}
	group.Wait()

	s := must(segment.Open(ctx, dir, dirs.Options{}))
	defer disk.Release(s)
	rows := rowsOf(must(s.Table("t")))
	wantEqual(t, "distinct rows", len(slices.Compact(slices.Sorted(slices.Values(rows)))), writers*loadsEach)
	wantEqual(t, "loads", len(must(loadsOf(must(s.Table("t"))))), writers*loadsEach)
	wantEqual(t, "problems", verify.Store(ctx, s), nil)
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && must(entry.Info()).Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private", path)
		}
		return err
	}))
}

func loadAndReadBack(t *testing.T, table *segment.Table, first, count int64) {
	for row := first; row < first+count; row++ {
		check(load(table, fmt.Sprint(row), slices.Repeat([]int64{row}, int(1+row%3))...))
		if !slices.Contains(rowsOf(table), row) {
			t.Errorf("row %d is not visible after its commit", row)
		}
	}
}

func TestOwnerLivenessOnRealDisk(t *testing.T) {
	dir := t.TempDir()
	owner := must(segment.Open(ctx, dir, dirs.Options{Create: true}))
	table := must(owner.CreateTable(ctx, "t", oneColumn, nil))
	must(table.Prepare(ctx, must(staged(table, "prepared", 1))))
	must(staged(table, "arriving", 2))

	other := must(segment.Open(ctx, dir, dirs.Options{}))
	defer disk.Release(other)
	seen := must(other.Table("t"))
	wantEqual(t, "rows while the owner lives", rowsOf(seen), nil)
	wantEqual(t, "rejected while the owner lives", must(inbox.Of(seen).List(manifest.AreaRejected)), nil)
	check(owner.Close())
	wantEqual(t, "rows once it has gone", rowsOf(seen), []int64{1})
}

// TestAgainstModel interleaves the transactions of two processes with kills and power cuts.
func TestAgainstModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type open struct {
			prepared *segment.Prepared
			tx       segment.Write
			row      int64
		}
		d := simdisk.New()
		processes := [2]*simdisk.Process{d.Start(nil), d.Start(nil)}
		newTable(processes[0])
		tables := [2]*segment.Table{openTable(processes[0]), openTable(processes[1])}
		var pending [2][]open
		var next int64
		committed := map[int64]int{} // a row to its copies
		restart := func(i int) {
			processes[i].Kill()
			for _, o := range pending[i] {
				committed[o.row] = int(1 + o.row%2)
			}
			pending[i], processes[i] = nil, d.Start(nil)
			tables[i] = openTable(processes[i])
		}
		pick := func(t *rapid.T) int { return rapid.IntRange(0, 1).Draw(t, "process") }
		prepare := func(t *rapid.T) {
			i := pick(t)
			tx := must(staged(tables[i], fmt.Sprint(next%3), slices.Repeat([]int64{next}, int(1+next%2))...))
			pending[i] = append(pending[i], open{must(tables[i].Prepare(ctx, tx)), tx, next})
			next++
		}
		t.Repeat(map[string]func(*rapid.T){
			"prepare": prepare, "prepare more": prepare,
			"decide": func(t *rapid.T) {
				i := pick(t)
				if len(pending[i]) == 0 {
					t.Skip()
				}
				n := rapid.IntRange(0, len(pending[i])-1).Draw(t, "which")
				o := pending[i][n]
				if pending[i] = slices.Delete(pending[i], n, n+1); rapid.Bool().Draw(t, "commit") {
					o.prepared.Commit()
					committed[o.row] = int(1 + o.row%2)
				} else {
					check(o.prepared.Abort())
				}
				closeStages(o.tx)
			},
			"kill": func(t *rapid.T) { restart(pick(t)) },
			"power cut": func(t *rapid.T) {
				d = d.AfterPowerCut(rapid.Uint64().Draw(t, "seed"), 0.5)
				restart(0)
				restart(1)
			},
			"": func(t *rapid.T) {
				var want []int64
				named := 0
				for row := range next {
					want = append(want, slices.Repeat([]int64{row}, committed[row])...)
					if row%3 == 0 && committed[row] > 0 {
						named++
					}
				}
				table := tables[pick(t)]
				for load, err := range history.LoadsNamed(table, "0") {
					if check(err); load.Status == manifest.Loaded {
						named--
					}
				}
				if got := rowsOf(table); !slices.Equal(got, want) || named != 0 {
					t.Fatalf("got rows %v, want %v; %d loads are not found by name", got, want, named)
				}
			},
		})
		if problems := verify.Store(ctx, tables[0].Store); len(problems) > 0 {
			t.Fatal(problems)
		}
	})
}

// recordSteps returns the operations that do performs.
func recordSteps(process *simdisk.Process, do func()) (steps []simdisk.Step) {
	process.SetFault(func(s simdisk.Step) error {
		steps = append(steps, s)
		return nil
	})
	defer process.SetFault(nil)
	do()
	return steps
}

func countSteps(steps []simdisk.Step, op, inPath string) (n int) {
	for _, s := range steps {
		if strings.HasPrefix(s.Op, op) && strings.Contains(s.Path, inPath) {
			n++
		}
	}
	return n
}

func TestCosts(t *testing.T) {
	process := simdisk.New().Start(nil)
	s, table := newTable(process)
	s.Dir.Tuning.CheckpointRecords = 100
	for row := range int64(2*dirs.PoolSize() + 25) {
		check(load(table, fmt.Sprint(row), row, row))
	}
	steps := recordSteps(process, func() { check(load(table, "small", 1)) })
	wantEqual(t, "syncs of a small load", countSteps(steps, "sync", ""), 1)

	snapshot := must(table.Snapshot())
	steps = recordSteps(process, func() { wantEqual(t, "snapshot is reused", must(table.Snapshot()).Is(snapshot), true) })
	wantEqual(t, "operations for a snapshot", len(steps), 2)

	var reopened *segment.Table
	steps = recordSteps(process, func() { reopened = openTable(process); must(reopened.Snapshot()) })
	wantEqual(t, "reads of past loads at open", countSteps(steps, "", ".history"), 0)
	wantEqual(t, "reads of segments at open", countSteps(steps, "", dirs.SegmentsDir), 0)

	lookUp := func(name string) (found []uint64) {
		for load, err := range history.LoadsNamed(reopened, name) {
			found = append(found, must(load, err).ID)
		}
		return found
	}
	wantEqual(t, "an early load", lookUp("3"), []uint64{4})
	steps = recordSteps(process, func() { wantEqual(t, "a new name", lookUp("new"), nil) })
	wantEqual(t, "reads of past loads for a new name", countSteps(steps, "", ".history"), 0)

	check(reopened.Store.Close())
	if rowsOf(table); process.OpenFiles() > dirs.PoolSize()+7 {
		t.Errorf("%d files are open", process.OpenFiles())
	}
	files := must(snapshot.Index().Files(0))
	for range 60 {
		check(load(table, "more", 1))
	}
	wantEqual(t, "files outlive a checkpoint", must(must(table.Snapshot()).Index().Files(0))[0] == files[0], true)
	wantEqual(t, "rows of the old snapshot", int64(len(must(readRows(snapshot)))), snapshot.Rows())
}

func BenchmarkSmallLoad(b *testing.B) {
	for _, writers := range []int{1, 8} {
		b.Run(fmt.Sprint("writers=", writers), func(b *testing.B) {
			s := must(segment.Open(ctx, b.TempDir(), dirs.Options{Create: true}))
			defer disk.Release(s)
			table := must(s.CreateTable(ctx, "t", oneColumn, nil))
			var group sync.WaitGroup
			for range writers {
				group.Go(func() {
					for range b.N / writers {
						check(load(table, "a.csv", 1))
					}
				})
			}
			group.Wait()
		})
	}
}

func BenchmarkSnapshot(b *testing.B) {
	s := must(segment.Open(ctx, b.TempDir(), dirs.Options{Create: true}))
	defer disk.Release(s)
	must(s.CreateTable(ctx, "t", oneColumn, nil))
	for b.Loop() {
		must(must(s.Table("t")).Snapshot())
	}
}
