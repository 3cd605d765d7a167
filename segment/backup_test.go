package segment_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/backup"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/segment/verify"
)

const backupDir = "/safe/backup"

func backUp(fsys disk.FS, from, to string) (backup.Result, error) {
	s, err := segment.Open(ctx, from, dirs.Options{ReadOnly: true, FS: fsys})
	if err != nil {
		return backup.Result{}, err
	}
	defer disk.Release(s)
	return backup.Update(ctx, s, to)
}

func openAt(d *simdisk.Disk, dir string, readOnly bool) *segment.Store {
	return must(segment.Open(ctx, dir, dirs.Options{ReadOnly: readOnly, FS: d.Start(nil)}))
}

// inBackup checks the backup and describes it.
func inBackup(t *testing.T, where string, d *simdisk.Disk) string {
	t.Helper()
	process := d.Start(forbidWrites(t))
	defer process.Kill()
	s, err := segment.Open(ctx, backupDir, dirs.Options{ReadOnly: true, FS: process})
	if errors.Is(err, fault.NotFound) || err != nil && strings.Contains(err.Error(), "never finished") {
		return "no store"
	} else if err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	got, err := describe(s)
	if err = errors.Join(append(verify.Store(ctx, s), err)...); err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	return got
}

func filesUnder(d *simdisk.Disk, dir string) map[string][]byte {
	files := d.Files()
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return !strings.HasPrefix(path, dir+"/") })
	return files
}

// advance runs some steps of the scenario in a process of their own.
func advance(d *simdisk.Disk, from, to int) {
	s := must(openSmall(d.Start(nil), dirs.Options{Create: true}))
	for _, op := range scenario[from:to] {
		check(op.run(s))
	}
	check(s.Close())
}

func wantRefusal(t *testing.T, d *simdisk.Disk, from, to, cause string) {
	t.Helper()
	before := d.Files()
	if _, err := backUp(d.Start(nil), from, to); err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want a refusal that says %q", err, cause)
	}
	if !reflect.DeepEqual(d.Files(), before) {
		t.Fatalf("the refusal %q changed files", cause)
	}
}

func TestBackupFollowsFromAnyStateToAnyLater(t *testing.T) {
	t.Parallel()
	for first := 1; first <= len(scenario); first++ {
		for last := first; last <= len(scenario); last++ {
			d, where := simdisk.New(), fmt.Sprintf("from %d to %d", first, last)
			advance(d, 0, first)
			must(backUp(d.Start(nil), storeDir, backupDir))
			reader := openAt(d, backupDir, true)
			old := must(must(reader.Table("t")).Snapshot())
			oldRows := rowsOf(openTable(d.Clone().Start(nil)))
			advance(d, first, last)
			must(backUp(d.Start(nil), storeDir, backupDir))
			wantEqual(t, where, inBackup(t, where, d.AfterPowerCut(0, 0)), scenario[last-1].after)
			wantEqual(t, where+", an old snapshot", must(readRows(old)), oldRows)
			wantEqual(t, where+", an open reader", must(describe(reader)), scenario[last-1].after)
			check(reader.Close())

			wantEqual(t, where+", copied again", must(backUp(d.Start(nil), storeDir, backupDir)).CopiedBytes, 0)
			wantSameAsFresh(t, where, d)
		}
	}
}

func wantSameAsFresh(t *testing.T, where string, d *simdisk.Disk) {
	t.Helper()
	fresh := d.Clone()
	check(disk.RemoveTree(fresh.Start(nil), backupDir))
	must(backUp(fresh.Start(nil), storeDir, backupDir))
	if got, want := filesUnder(d, backupDir), filesUnder(fresh, backupDir); !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: the backup has %q, which differ from a fresh one's %q", where, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

func TestFaultAtEveryStepOfBackup(t *testing.T) {
	for _, stretch := range [][2]int{{0, 7}, {2, 3}, {5, 10}, {11, 15}, {15, 17}} {
		t.Run(fmt.Sprint(stretch), func(t *testing.T) {
			t.Parallel()
			start, before, after := simdisk.New(), "no store", scenario[stretch[1]-1].after
			if advance(start, 0, stretch[0]); stretch[0] > 0 {
				must(backUp(start.Start(nil), storeDir, backupDir))
				before = scenario[stretch[0]-1].after
			}
			advance(start, stretch[0], stretch[1])
			counter := start.Clone().Start(nil)
			must(backUp(counter, storeDir, backupDir))
			for step := range counter.Steps() {
				for kind, failing := range []simdisk.Fault{simdisk.KillAt(step), simdisk.FailAt(step, 1, syscall.EIO), simdisk.FullFrom(step)} {
					if stress.Pick(step%11 == kind, true) {
						verifyBackupFault(t, fmt.Sprintf("fault %d at step %d", kind, step), start.Clone(), failing, step, before, after)
					}
				}
			}
		})
	}
}

func verifyBackupFault(t *testing.T, where string, d *simdisk.Disk, failing simdisk.Fault, seed int, before, after string) {
	process := d.Start(failing)
	_, err := backUp(process, storeDir, backupDir)
	allowed := []string{before, after}
	if err == nil {
		allowed = allowed[1:]
	} else if errors.Is(err, syscall.ENOSPC) {
		allowed = allowed[:1]
	}
	if !errors.Is(err, simdisk.ErrKilled) {
		wantEqual(t, where+"; files left open", process.OpenFiles(), 0)
	}
	process.Kill()
	for i, survivor := range survivors(d, seed) {
		where := fmt.Sprintf("%s gave %v, survivor %d", where, err, i)
		got := inBackup(t, where, survivor)
		if !slices.Contains(allowed, got) {
			t.Fatalf("%s: got %q, want one of %q", where, got, allowed)
		}
		if got != "no store" { // what was copied in vain must not come to life once the backup is put to use
			used := survivor.Clone()
			table := must(openAt(used, backupDir, false).Table("t"))
			rows := rowsOf(table)
			check(load(table, "new", 99))
			wantEqual(t, where+", then a load", rowsOf(must(openAt(used, backupDir, true).Table("t"))), append(rows, 99))
			inBackup(t, where+", then a load", used)
		}
		if _, err := backUp(survivor.Start(nil), storeDir, backupDir); err != nil {
			t.Fatalf("%s, then a rerun: %v", where, err)
		}
		wantEqual(t, where+", then a rerun", inBackup(t, where, survivor.AfterPowerCut(0, 0)), after)
		if i == 1 {
			wantSameAsFresh(t, where, survivor)
		}
	}
}

// meddling runs do just before the n-th opening of a file.
type meddling struct {
	disk.FS
	mu sync.Mutex
	n  int
	do func()
}

func (m *meddling) Open(path string, mode disk.Mode) (disk.File, error) {
	m.mu.Lock()
	if m.n--; m.n == 0 {
		m.do()
	}
	m.mu.Unlock()
	return m.FS.Open(path, mode)
}

func TestBackupWhileFilesGo(t *testing.T) {
	t.Parallel()
	for _, first := range []int{5, 10, 15} {
		for n, meddled := 1, true; meddled; n++ {
			d, where := simdisk.New(), fmt.Sprintf("state %d, opening %d", first, n)
			advance(d, 0, first)
			meddled = false
			_, err := backUp(&meddling{FS: d.Start(nil), n: n, do: func() {
				meddled = true
				advance(d, first, len(scenario))
				table := openTable(d.Start(nil))
				check(reclaim.ExpireBefore(ctx, table, must(table.Read()).Version))
				wantEqual(t, where+"; files held", must(reclaim.CleanTable(ctx, table, 0)).PinnedFiles, 0)
			}}, storeDir, backupDir)
			wantError(t, err, nil)
			if got := inBackup(t, where, d); got != scenario[first-1].after && got != scenario[len(scenario)-1].after {
				t.Fatalf("%s: got %q", where, got)
			}
		}
	}
}

func TestDamageNeverReachesABackup(t *testing.T) {
	t.Parallel()
	start := simdisk.New()
	advance(start, 0, 2)
	must(backUp(start.Start(nil), storeDir, backupDir))
	advance(start, 2, 15)
	refused := map[string]bool{}
	for path, content := range filesUnder(start, storeDir) {
		for at := -1; at < len(content); at += stress.Pick(1+len(content)/25, 1) {
			d := start.Clone()
			if at < 0 {
				check(d.Start(nil).Remove(path))
			} else {
				must(must(d.Start(nil).Open(path, disk.Update)).WriteAt([]byte{^content[at]}, int64(at)))
			}
			_, err := backUp(d.Start(nil), storeDir, backupDir)
			where, want := fmt.Sprintf("byte %d of %s gave %v", at, path, err), scenario[14].after
			if err != nil {
				wantError(t, err, fault.Damaged)
				want, refused[filepath.Ext(path)] = scenario[1].after, true
			}
			wantEqual(t, where, inBackup(t, where, d), want)
		}
	}
	wantEqual(t, "kinds of file", slices.Sorted(maps.Keys(refused)), []string{"", ".data", ".history", ".index", ".log", ".side"})
}

func TestBackupOfPreparedLoads(t *testing.T) {
	t.Parallel()
	d := simdisk.New()
	_, table := newTable(d.Start(nil))
	for _, outcome := range []string{"abort", "commit"} {
		p := must(table.Prepare(ctx, must(staged(table, outcome, 1, 2))))
		var decide sync.Once
		var deciding sync.WaitGroup
		looks := 0
		must(backUp(d.Start(func(s simdisk.Step) error {
			if s.Op == "test a claim" {
				if looks++; looks > 3 { // the backup is waiting
					decide.Do(func() {
						deciding.Go(map[string]func(){"abort": func() { check(p.Abort()) }, "commit": p.Commit}[outcome])
					})
				}
			}
			return nil
		}), storeDir, backupDir))
		deciding.Wait()
		wantEqual(t, outcome, inBackup(t, outcome, d), map[string]string{"abort": "v0 [n] [] ", "commit": "v1 [n] [1 2] commit"}[outcome])
	}
	stalled := must(table.Prepare(ctx, must(staged(table, "!", 3, 4))))
	must(backUp(d.Start(nil), storeDir, backupDir))
	wantEqual(t, "undecided", inBackup(t, "undecided", d), "v2 [n] [1 2 3 4] commit!")

	// Opening the backup for writing adds a commit record of its own, which loses nothing.
	opened := openAt(d, backupDir, false)
	must(describe(opened))
	wantRefusal(t, d, storeDir, backupDir, "open for writing")
	check(opened.Close())
	stalled.Commit()
	reader := openAt(d, backupDir, true)
	wantRefusal(t, d, storeDir, backupDir, "would break its readers")
	check(reader.Close())
	must(backUp(d.Start(nil), storeDir, backupDir))
	wantEqual(t, "later", inBackup(t, "later", d), "v2 [n] [1 2 3 4] commit!")
}

func TestBackupRefusals(t *testing.T) {
	start := simdisk.New()
	advance(start, 0, 3)
	must(backUp(start.Start(nil), storeDir, "/older"))
	advance(start, 3, 5)
	must(backUp(start.Start(nil), storeDir, backupDir))
	check(must(segment.Open(ctx, "/other", dirs.Options{Create: true, FS: start.Start(nil)})).Close())

	wantRefusal(t, start, storeDir, "/data", "is not empty")
	wantRefusal(t, start, backupDir, storeDir, "is a store and not a backup")
	wantRefusal(t, start, "/other", backupDir, "another store")
	wantRefusal(t, start, "/older", backupDir, "is older than the backup")

	change := func(d *simdisk.Disk, dir string, do func(*segment.Store) error) {
		s := openAt(d, dir, false)
		s.Dir.Tuning.CheckpointRecords = 6
		check(errors.Join(do(s), s.Close()))
	}
	d := start.Clone()
	for range 12 { // until the log that the backup ends in is long gone
		change(d, "/older", loading("z", []int64{1, 2}, nil))
		change(d, "/older", cleaning)
		wantRefusal(t, d, "/older", backupDir, "has diverged")
	}

	for _, write := range []func(*segment.Store) error{loading("z", []int64{1}, nil), func(s *segment.Store) error { return s.Catalog.Rename(ctx, "t", "u") }} {
		d = start.Clone()
		change(d, backupDir, write)
		wantRefusal(t, d, storeDir, backupDir, "has been written to")
		advance(d, 5, len(scenario))
		wantRefusal(t, d, storeDir, backupDir, "has been written to")
		change(d, storeDir, func(s *segment.Store) error {
			table := must(s.Table("t"))
			return errors.Join(s.Catalog.Drop(ctx, "t"), disk.RemoveTree(s.Dir.FS, table.Dir.Home))
		})
		wantRefusal(t, d, storeDir, backupDir, "has been written to")
	}
}

func TestBackupOnlyReadsItsSource(t *testing.T) {
	d := interruptedStore()
	forbid := forbidWrites(t)
	must(backUp(d.Start(func(s simdisk.Step) error {
		if strings.HasPrefix(s.Path, storeDir) {
			return forbid(s)
		}
		return nil
	}), storeDir, backupDir))
	wantEqual(t, "the backup", inBackup(t, "the backup", d), "v2 [n] [1 2 3] ab")
}

func TestBackupsAtOnce(t *testing.T) {
	d := simdisk.New()
	advance(d, 0, len(scenario))
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() { must(backUp(d.Start(nil), storeDir, backupDir)) })
	}
	running.Wait()
	wantSameAsFresh(t, "four at once", d)
}
