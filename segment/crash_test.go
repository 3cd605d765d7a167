package segment_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/segment/staging"
	"example.com/tablefs/segment/verify"
)

// operation is a step of the scenario that the sweeps interrupt.
type operation struct {
	run   func(*segment.Store) error
	after string // the table once run has succeeded
	cut   string // what else a crash in run may leave, besides the table before and after
}

func onTable(run func(*segment.Table) error) func(*segment.Store) error {
	return func(s *segment.Store) error {
		t, err := s.Table("t")
		if err != nil {
			return err
		}
		return run(t)
	}
}

// loading stages a load, lets adjust change its transaction, and commits it.
func loading(name string, rows []int64, adjust func(*segment.Table, *segment.Write) error) func(*segment.Store) error {
	return onTable(func(t *segment.Table) error {
		tx, err := staged(t, name, rows...)
		if err == nil && adjust != nil {
			err = adjust(t, &tx)
		}
		defer closeStages(tx)
		if err != nil {
			return err
		}
		return t.Apply(ctx, tx)
	})
}

func keeping(name, content string, keep func(inbox.Inbox, *staging.Stage) (manifest.Kept, error)) func(*segment.Store) error {
	return onTable(func(t *segment.Table) error {
		stage := t.NewStage(name, 7)
		defer stage.Close()
		err := spoolText(stage, content)
		if err == nil {
			_, err = keep(inbox.Of(t), stage)
		}
		return err
	})
}

var scenario = []operation{
	{after: "v0 [] [] ", run: func(s *segment.Store) error {
		_, err := s.CreateTable(ctx, "t", nil, nil)
		if errors.Is(err, fault.Exists) { // the attempt that failed had got far enough
			return s.Catalog.Journal.Sync(ctx)
		}
		return err
	}},
	{after: "v1 [n] [1] a", run: loading("a", []int64{1}, func(_ *segment.Table, tx *segment.Write) error {
		tx.Schema = oneColumn
		return nil
	})},
	{after: "v2 [n] [1 2 3] ab", run: loading("b", []int64{2, 3}, nil)},
	{after: "v2 [n] [1 2 3] ab", cut: "v3 [n] [1 2 3 8 9] abx", run: onTable(func(t *segment.Table) error {
		tx, err := staged(t, "x", 8, 9)
		defer closeStages(tx)
		if err != nil {
			return err
		}
		p, err := t.Prepare(ctx, tx)
		if err != nil {
			return err
		}
		return p.Abort()
	})},
	{after: "v2 [n] [1 2 3] ab waiting:w=four", run: keeping("w", "four", func(in inbox.Inbox, s *staging.Stage) (manifest.Kept, error) {
		return in.Keep(ctx, s, manifest.AreaWaiting, "w")
	})},
	{after: "v3 [n] [1 2 3 4] abc", run: loading("c", []int64{4}, func(t *segment.Table, tx *segment.Write) error {
		kept, err := inbox.Of(t).Find(manifest.AreaWaiting, "w")
		tx.Loads[0].From = &kept
		return err
	})},
	{after: "v3 [n] [1 2 3 4] abcr rejected:r=bad", run: keeping("r", "bad", func(in inbox.Inbox, s *staging.Stage) (manifest.Kept, error) {
		return in.Reject(ctx, s, manifest.Load{}, "why")
	})},
	{after: "v4 [n extra] [5 6 7] abcrde rejected:r=bad", run: loading("d", []int64{5, 6}, func(t *segment.Table, tx *segment.Write) error {
		second, err := staged(t, "e", 7)
		tx.Loads, tx.Schema, tx.Overwrite = append(tx.Loads, second.Loads...), twoColumns, true
		return err
	})},
	{after: "v5 [n extra] [7 10] abcrdef rejected:r=bad", run: loading("f", []int64{10}, func(_ *segment.Table, tx *segment.Write) error {
		tx.Remove = []uint64{tx.Base.Segments()[0].ID}
		return nil
	})},
	{after: "v5 [n extra] [7 10] abcrdef waiting:z=gone rejected:r=bad", run: keeping("z", "gone", func(in inbox.Inbox, s *staging.Stage) (manifest.Kept, error) {
		return in.Keep(ctx, s, manifest.AreaWaiting, "z")
	})},
	{after: "v5 [n extra] [7 10] abcrdef rejected:r=bad removed:z=gone", run: onTable(func(t *segment.Table) error {
		kept, err := inbox.Of(t).Find(manifest.AreaWaiting, "z")
		if err != nil {
			return err
		}
		return inbox.Of(t).Remove(ctx, kept)
	})},
	{after: "v5 [n extra] [7 10] abcrdef rejected:r=bad", run: cleaning},
	{after: "v6 [n extra] [7 10 11 12] abcrdefg rejected:r=bad", run: loading("g", []int64{11, 12}, nil)},
	{after: "v7 [n extra] [7 10 11 12] abcrdefg rejected:r=bad indexes:2 sides:2", run: indexing(treeIndex, bloomIndex)},
	{after: "v8 [n extra] [7 10 11 12 13 14] abcrdefgh rejected:r=bad indexes:2 sides:4", run: loading("h", []int64{13, 14}, nil)},
	{after: "v9 [n extra] [7 10 11 12 13 14] abcrdefgh rejected:r=bad indexes:1 sides:2", run: indexing(treeIndex)},
	{after: "v9 [n extra] [7 10 11 12 13 14] abcrdefgh rejected:r=bad indexes:1 sides:2", run: cleaning},
}

func cleaning(s *segment.Store) error {
	_, err := reclaim.Clean(ctx, s, 0)
	return err
}

// run is the scenario in progress.
type run struct {
	process *simdisk.Process
	store   *segment.Store
	done    int
}

// resume runs operations until one fails.
func (r *run) resume() (err error) {
	if r.store == nil {
		if r.store, err = openSmall(r.process, dirs.Options{Create: true}); err != nil {
			return err
		}
	}
	for ; r.done < len(scenario); r.done++ {
		if err := scenario[r.done].run(r.store); err != nil {
			return err
		}
	}
	return nil
}

// allowed lists what a crash may leave now, the acknowledged state first.
func (r *run) allowed() []string {
	states := []string{"no table"}
	if r.done > 0 {
		states[0] = scenario[r.done-1].after
	}
	if r.done < len(scenario) {
		states = append(states, scenario[r.done].after, scenario[r.done].cut)
	}
	return states
}

func scenarioSteps() int {
	r := run{process: simdisk.New().Start(nil)}
	check(r.resume())
	return r.process.Steps()
}

// survivors are the disk after the process alone has died, and after several power cuts.
func survivors(d *simdisk.Disk, seed int) []*simdisk.Disk {
	return []*simdisk.Disk{d.AfterPowerCut(0, 0), d.AfterPowerCut(uint64(seed), 0.5), d.AfterPowerCut(uint64(seed), 0.85), d}
}

func forbidWrites(t *testing.T) simdisk.Fault {
	return func(s simdisk.Step) error {
		if !slices.Contains([]string{"open", "read", "list", "stat", "lock", "claim", "test a claim"}, s.Op) {
			t.Errorf("a read-only store did %q to %s", s.Op, s.Path)
		}
		return nil
	}
}

// verifyRecovery opens a disk whose processes are all dead, and returns its table.
func verifyRecovery(t *testing.T, where string, d *simdisk.Disk, allowed []string) string {
	t.Helper()
	readOnly := "no table"
	if s, err := openSmall(d.Start(forbidWrites(t)), dirs.Options{ReadOnly: true}); !errors.Is(err, fault.NotFound) {
		if err == nil {
			readOnly, err = describe(s)
		}
		if err != nil {
			t.Fatalf("%s: %v", where, err)
		}
		check(s.Close())
	}
	s := must(openSmall(d.Start(nil), dirs.Options{Create: true}))
	got, err := describe(s)
	if err = errors.Join(append(verify.Store(ctx, s), err)...); err != nil || !slices.Contains(allowed, got) || got != readOnly {
		t.Fatalf("%s: got %q, read-only %q, error %v; want one of %q", where, got, readOnly, err, allowed)
	}
	if got != "no table" {
		verifyNoLeaks(t, where, d, must(s.Table("t")))
	}
	check(s.Close())
	return got
}

func verifyNoLeaks(t *testing.T, where string, d *simdisk.Disk, table *segment.Table) {
	t.Helper()
	st, used := must(table.Read()), map[manifest.Key]bool{}
	for _, kept := range manifest.Items(st.Kept) {
		used[kept.Key] = true
	}
	check(table.Log.History(st).Walk(nil, func(e *manifest.Entry) bool {
		for _, k := range e.Added {
			used[k] = true
		}
		return true
	}))
	for path := range d.Files() {
		k, _, isKeyed := manifest.ParseKey(filepath.Base(path))
		if strings.Contains(path, dirs.StagingDir) || isKeyed && !used[k] {
			t.Fatalf("%s: recovery left %s", where, path)
		}
	}
}

func TestCrashAtEveryStep(t *testing.T) {
	t.Parallel()
	for step := range scenarioSteps() + 1 {
		d := simdisk.New()
		r := run{process: d.Start(simdisk.KillAt(step))}
		_ = r.resume() // it may finish, if only steps that clean up are left
		r.process.Kill()
		for i, survivor := range survivors(d, step) {
			where := fmt.Sprintf("crash at step %d, survivor %d", step, i)
			got := verifyRecovery(t, where, survivor, r.allowed())
			if got != "no table" && got != scenario[0].after { // an unsynced table may vanish while it has no loads
				verifyRecovery(t, where+", then a power cut", survivor.AfterPowerCut(0, 0), []string{got})
			}
		}
	}
}

func TestErrorAtEveryStep(t *testing.T) {
	faults := map[string]func(step int) simdisk.Fault{
		"one EIO":     func(step int) simdisk.Fault { return simdisk.FailAt(step, 1, syscall.EIO) },
		"lasting EIO": func(step int) simdisk.Fault { return simdisk.FailAt(step, 1<<30, syscall.EIO) },
		"ENOSPC":      simdisk.FullFrom,
	}
	for name, failing := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step := range scenarioSteps() {
				verifyErrorAt(t, step, failing(step))
			}
		})
	}
}

func verifyErrorAt(t *testing.T, step int, failing simdisk.Fault) {
	d := simdisk.New()
	r := run{process: d.Start(failing)}
	err := r.resume()
	where := fmt.Sprintf("step %d gave %v", step, err)
	if err != nil && (!errors.Is(err, syscall.EIO) && !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), " /")) {
		t.Fatalf("%s, which hides the cause or the file", where)
	}
	verifyRecovery(t, where+", then a power cut", d.AfterPowerCut(uint64(step), 0.5), r.allowed())

	if !errors.Is(err, syscall.ENOSPC) { // a full disk can still be read
		r.process.SetFault(nil)
	}
	if r.done > 0 {
		wantEqual(t, where+"; the table", must(describe(r.store)), r.allowed()[0])
	}
	r.process.SetFault(nil)
	if err := r.resume(); err != nil {
		t.Fatalf("%s; then, on a sound disk: %v", where, err)
	}
	check(r.store.Close())
	wantEqual(t, where+"; files left open", r.process.OpenFiles(), 0)
	verifyRecovery(t, where+", then the rest ran", d.AfterPowerCut(0, 0), r.allowed())
}

// interruptedStore has a prepared load, an aborted one, and one still arriving.
func interruptedStore() *simdisk.Disk {
	d := simdisk.New()
	process := d.Start(nil)
	_, table := newTable(process)
	check(load(table, "a", 1))
	check(must(table.Prepare(ctx, must(staged(table, "x", 8, 9)))).Abort())
	must(table.Prepare(ctx, must(staged(table, "b", 2, 3))))
	must(staged(table, "y", 6, 7))
	process.Kill()
	return d.Clone()
}

func TestFaultAtEveryStepOfRecovery(t *testing.T) {
	t.Parallel()
	const want = "v2 [n] [1 2 3] ab"
	interrupted := interruptedStore()
	recoverOn := func(d *simdisk.Disk, failing simdisk.Fault) (steps int) {
		process := d.Start(failing)
		defer process.Kill()
		if s, err := openSmall(process, dirs.Options{}); err == nil {
			if got, err := describe(s); err == nil {
				wantEqual(t, "during recovery", got, want)
			}
		}
		return process.Steps()
	}
	for step := range recoverOn(interrupted.Clone(), nil) {
		for kind, failing := range []simdisk.Fault{simdisk.KillAt(step), simdisk.FailAt(step, 1, syscall.EIO), simdisk.FullFrom(step)} {
			d := interrupted.Clone()
			recoverOn(d, failing)
			for i, survivor := range survivors(d, step) {
				where := fmt.Sprintf("fault %d at step %d, survivor %d", kind, step, i)
				verifyRecovery(t, where, survivor, []string{want})
				table := openTable(survivor.Start(nil))
				var rejected []string
				for _, k := range must(inbox.Of(table).List(manifest.AreaRejected)) {
					rejected = append(rejected, k.Name+"="+must(readKept(table, k)))
				}
				wantEqual(t, where, rejected, []string{"x=[8 9]", "y=[6 7]"})
			}
		}
	}
}

func TestFullDiskCannotFailACommitOrARead(t *testing.T) {
	d := simdisk.New()
	process := d.Start(nil)
	_, table := newTable(process)
	other := openTable(d.Start(nil))
	var prepared []*segment.Prepared
	var want []int64
	for row := range int64(40) {
		prepared = append(prepared, must(table.Prepare(ctx, must(staged(table, "a", row)))))
		want = append(want, row)
	}
	process.SetFault(simdisk.FullFrom(0))
	for _, p := range slices.Backward(prepared[1:]) {
		p.Commit()
	}
	wantEqual(t, "rows in another process", rowsOf(other), want[1:])
	wantEqual(t, "rows after a restart", rowsOf(openTable(d.Clone().Start(simdisk.FullFrom(0)))), want)
}
