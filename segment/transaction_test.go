package segment_test

import (
	"context"
	"io"
	"testing"
	"time"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
	"example.com/tablefs/segment/verify"
)

func TestConflicts(t *testing.T) {
	type adjust = func(*segment.Write)
	var (
		plain     = func(*segment.Write) {}
		widen     = func(tx *segment.Write) { tx.Schema = twoColumns }
		property  = func(tx *segment.Write) { tx.Properties = map[string]string{"k": "v"} }
		judged    = func(tx *segment.Write) { tx.Judged = tx.Base }
		otherName = func(tx *segment.Write) { tx.Judged, tx.Loads[0].File = tx.Base, "other" }
		replace   = func(tx *segment.Write) { tx.Remove = []uint64{1} }
		overwrite = func(tx *segment.Write) { tx.Overwrite = true }
		exclusive = func(tx *segment.Write) { tx.Exclusive = true }
	)
	cases := map[string]struct {
		first, second adjust
		waits         bool  // while the first is prepared
		err           error // once it has committed
		rows          []int64
	}{
		"plain loads":             {plain, plain, false, nil, []int64{0, 1, 2}},
		"the same new schema":     {widen, widen, false, nil, []int64{0, 1, 2}},
		"widening after a load":   {plain, widen, false, nil, []int64{0, 1, 2}},
		"a load after widening":   {widen, plain, true, manifest.ErrSchemaChanged, []int64{0, 1}},
		"two definitions":         {property, widen, true, manifest.ErrSchemaChanged, []int64{0, 1}},
		"one name":                {judged, judged, true, manifest.ErrConflict, []int64{0, 1}},
		"two names":               {judged, otherName, false, nil, []int64{0, 1, 2}},
		"replacing one segment":   {replace, replace, true, manifest.ErrConflict, []int64{1}},
		"overwrite after a load":  {plain, overwrite, true, nil, []int64{2}},
		"a load after overwrite":  {overwrite, plain, true, nil, []int64{1, 2}},
		"replace after overwrite": {overwrite, replace, true, manifest.ErrConflict, []int64{1}},
		"exclusive after a load":  {plain, exclusive, true, manifest.ErrConflict, []int64{0, 1}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			d := simdisk.New()
			_, table := newTable(d.Start(nil))
			check(load(table, "early", 0))
			other := openTable(d.Start(nil))
			first, second := must(staged(table, "a", 1)), must(staged(other, "a", 2))
			c.first(&first)
			c.second(&second)
			prepared := must(table.Prepare(ctx, first))

			impatient, cancel := context.WithCancel(ctx)
			cancel()
			if p, err := other.Prepare(impatient, second); c.waits {
				wantError(t, err, context.Canceled)
			} else {
				check(must(p, err).Abort())
			}
			time.AfterFunc(time.Millisecond, prepared.Commit)
			check(other.AwaitPrepared(ctx))
			wantError(t, other.Apply(ctx, second), c.err)
			wantEqual(t, "rows", rowsOf(table), c.rows)
		})
	}
}

func TestAbortReleasesWhatWasReserved(t *testing.T) {
	_, table := newTable(simdisk.New().Start(nil))
	first, second := must(staged(table, "a", 1)), must(staged(table, "a", 2))
	first.Schema, second.Judged = twoColumns, second.Base
	prepared := must(table.Prepare(ctx, first))
	time.AfterFunc(time.Millisecond, func() { check(prepared.Abort()) })
	check(table.Apply(ctx, second))
	wantEqual(t, "table", must(describe(table.Store)), "v1 [n] [2] a")
	wantEqual(t, "id", must(loadsOf(table))[0].ID, 1)
}

func TestLoadRecordAndHistory(t *testing.T) {
	d := simdisk.New()
	_, table := newTable(d.Start(nil))
	want := manifest.Load{
		ID: 1, Version: 1, File: "dir/caf\xe9.csv", Status: manifest.Loaded, Rows: 2, BadRows: 3, Bytes: 4, Hash: [16]byte{1, 15: 2},
		Started: time.Unix(5, 6).UTC(), Finished: time.Unix(7, 8).UTC(), Note: "a\nb", UID: 1 << 31, Extra: "\x00\xff",
	}
	tx := must(staged(table, want.File, 1, 2))
	tx.Loads[0].Load, tx.Schema, tx.Settled = want, twoColumns, "dmy"
	check(table.Apply(ctx, tx))
	for range 10 {
		duplicate := must(staged(table, "again", 9))
		duplicate.Loads[0].Status = manifest.Duplicate
		check(table.Apply(ctx, duplicate))
	}
	check(table.Apply(ctx, segment.Write{Operation: "empty", Base: must(table.Snapshot()), Schema: oneColumn, Overwrite: true}))

	table = openTable(d.Start(nil))
	wantEqual(t, "load", must(loadsOf(table))[0], want)
	var commits []manifest.Commit
	for _, c := range must(history.Changes(table, 0)) {
		commits = append(commits, c.Commit)
	}
	history := commits
	wantEqual(t, "history", history, []manifest.Commit{
		{Version: 1, Time: history[0].Time, Operation: "load", RowsAdded: 2},
		{Version: 2, Time: history[1].Time, Operation: "empty", RowsRemoved: 2},
	})
	snapshot := must(table.Snapshot())
	wantEqual(t, "settled", snapshot.Settled(), "dmy")
	wantEqual(t, "next column, after one was dropped", snapshot.NextColumnID(), 3)
}

func TestStage(t *testing.T) {
	d := simdisk.New()
	s, table := newTable(d.Start(nil))
	tx := must(staged(table, "a", 1, 2))
	stage := tx.Loads[0].Stage
	prepared := must(table.Prepare(ctx, tx))
	stage.Reset()
	wantEqual(t, "rows if the power fails now", rowsOf(openTable(d.AfterPowerCut(0, 1).Start(nil))), []int64{1, 2})
	check(prepared.Abort())

	for _, size := range []int{10, 5000} { // in memory, and on disk
		file := must(stage.CreateFile())
		must(file.Write(make([]byte, size)))
		must(file.Write([]byte("end")))
		check(file.Finish(nil, 1))
		wantEqual(t, "read back", string(must(io.ReadAll(io.NewSectionReader(file, int64(size), 9)))), "end")
		file.Discard()
	}
	check(fill(stage, 3))
	check(table.Apply(ctx, tx))
	wantError(t, table.Apply(ctx, tx), fault.Internal)
	check(must(stage.Scratch()).Close())
	stage.Close()
	wantEqual(t, "rows", rowsOf(table), []int64{3})
	wantEqual(t, "buffered bytes", s.Dir.Buffered.Load(), 0)
	verifyNoLeaks(t, "closing a stage", d, table)
}

func TestKeptFiles(t *testing.T) {
	s, table := newTable(simdisk.New().Start(nil))
	for _, name := range []string{"x.csv.gz", "x.csv.gz", "x.csv.gz.error", "d/x.csv"} {
		check(keeping(name, name, func(in inbox.Inbox, s *staging.Stage) (manifest.Kept, error) {
			return in.Reject(ctx, s, manifest.Load{}, "why")
		})(s))
	}
	var names []string
	for _, k := range must(inbox.Of(table).List(manifest.AreaRejected)) {
		names = append(names, k.Name)
		wantEqual(t, "content", must(readKept(table, k)), k.File)
		check(inbox.Of(table).Remove(ctx, k))
		wantError(t, inbox.Of(table).Remove(ctx, k), fault.NotFound)
	}
	wantEqual(t, "names", names, []string{"d%2Fx.csv", "x.csv.gz", "x.csv.gz.error~", "x~2.csv.gz"})
	wantEqual(t, "removed files", len(must(inbox.Of(table).List(manifest.AreaRemoved))), 4)
	wantEqual(t, "problems", verify.Store(ctx, s), nil)
}

func TestWritingAfterHoldLeavesTheHeldFileAlone(t *testing.T) {
	s, table := newTable(simdisk.New().Start(nil))
	stage := table.NewStage("x.part", 7)
	check(spoolText(stage, "one"))
	must(inbox.Of(table).Keep(ctx, stage, manifest.AreaWaiting, "x.part"))
	must(must(stage.Spool()).WriteAt([]byte("two"), 3))
	wantEqual(t, "table", must(describe(s)), "v0 [n] []  waiting:x.part=one")
	kept := must(inbox.Of(table).Keep(ctx, stage, manifest.AreaWaiting, "x.part"))
	stage.Close()
	kept = must(inbox.Of(table).Rename(ctx, kept, "y.csv"))
	wantEqual(t, "table", must(describe(s)), "v0 [n] []  waiting:y.csv=onetwo removed:x.part=one")
	kept = must(inbox.Of(table).RejectKept(ctx, kept, manifest.Load{}, "why"))
	kept = must(inbox.Of(table).RejectKept(ctx, kept, manifest.Load{}, "why")) // a second try keeps its name
	wantEqual(t, "name", kept.Name, "y.csv")
	wantEqual(t, "cause", must(inbox.Of(table).Find(manifest.AreaRejected, kept.Name)).Cause, "why")
	wantEqual(t, "table", must(describe(s)), "v0 [n] [] y.csvy.csv rejected:y.csv=onetwo removed:x.part=one")
}

func TestLoadSurvivesTheDeathOfItsTablesCreator(t *testing.T) {
	d := simdisk.New()
	creator := d.Start(nil)
	s := must(openSmall(creator, dirs.Options{Create: true}))
	creator.SetFault(func(step simdisk.Step) error {
		if step.Op == "sync" && step.Path == storeDir+"/catalog/00000001.log" {
			return simdisk.ErrKilled
		}
		return nil
	})
	_, err := s.CreateTable(ctx, "t", oneColumn, nil)
	wantError(t, err, simdisk.ErrKilled)
	check(load(openTable(d.Start(nil)), "a", 1))
	wantEqual(t, "rows", rowsOf(openTable(d.AfterPowerCut(0, 0).Start(nil))), []int64{1})
}
