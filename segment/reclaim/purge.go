package reclaim

import (
	"context"
	"errors"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// purgedValue stands where a column's definition quoted a value of a row.
const purgedValue = "(purged)"

// Rewriter copies every segment of a table without the rows and columns that no retained version shows.
type Rewriter func(context.Context, *segment.Table) error

// Purge gives up every earlier version, and leaves in the table's directory no
// byte of a row or column that the latest lacks, other than in kept files. After
// a failure or a crash the latest version is intact, and Purge can be run again.
func Purge(ctx context.Context, t *segment.Table, rewrite Rewriter) error {
	if err := t.RecoverAgain(ctx); err != nil {
		return err
	}
	if err := forgetQuotedValues(ctx, t); err != nil {
		return err
	}
	st, err := t.Read()
	if err != nil {
		return err
	}
	if err := ExpireBefore(ctx, t, st.Version); err != nil && !errors.Is(err, manifest.ErrConflict) { // the rewrite sees to what a compaction left
		return err
	}
	if err := leaveOldBytesBehind(ctx, t); err != nil {
		return err
	}
	if err := t.AwaitPrepared(ctx); err != nil {
		return err
	}
	if st, err = t.Read(); err != nil {
		return err
	}
	if err := rewrite(ctx, t); err != nil {
		return err
	}
	// Only now is every reader gone that could still be looking for an earlier version.
	if err := removeAllOf(ctx, t, st); err != nil {
		return err
	}
	for generation := uint64(1); generation < st.Generation; generation++ {
		if err := t.Log.Write(ctx, func(now *manifest.State) error { return t.Log.Archives.Scrub(generation, now) }); err != nil {
			return err
		}
	}
	return errors.Join(t.Dir.Sync(dirs.SegmentsDir), t.Dir.Sync(dirs.LogDir))
}

// leaveOldBytesBehind starts a generation for the copies that are small enough to be inline.
// It waits for a running compaction, which may be keeping rows for versions just given up.
func leaveOldBytesBehind(ctx context.Context, t *segment.Table) error {
	release, err := t.LockCompaction(ctx)
	if err != nil {
		return err
	}
	defer release()
	return t.Log.EndGeneration(ctx)
}

// forgetQuotedValues takes out of the schema the values that made columns text.
func forgetQuotedValues(ctx context.Context, t *segment.Table) error {
	return segment.Retry{}.Do(ctx, func(ctx context.Context) error {
		now, err := t.Snapshot()
		if err != nil {
			return err
		}
		defer now.Close()
		schema, changed := slices.Clone(now.Schema()), false
		for i, column := range schema {
			if column.Odd != "" && column.Odd != "NA" && column.Odd != purgedValue { // NA decides how later files are read
				schema[i].Odd, changed = purgedValue, true
			}
		}
		if !changed {
			return nil
		}
		return t.Apply(ctx, segment.Alter{Operation: "purge", Base: now, Schema: schema})
	})
}

// removeAllOf deletes the segments and earlier logs of a state, or says why it cannot.
func removeAllOf(ctx context.Context, t *segment.Table, old *manifest.State) error {
	var c Cleaned
	err := t.Dir.Waiter.Await(wait.AtMost(ctx, t.Dir.Tuning.ReaderWait), func() (*wait.Obstacle, error) {
		c = Cleaned{}
		if err := sweepTable(ctx, t, &c); err != nil {
			return nil, err
		}
		if left, err := hasFilesOf(t, old); !left || err != nil {
			return nil, err
		}
		return &wait.Obstacle{Pause: t.Dir.Tuning.ReaderWait / 40}, nil
	})
	switch {
	case err != wait.ErrGaveUp: // not GaveUp: a sweep that gave up has a better message
		return err
	case c.PinnedFiles > 0:
		return fault.Busy.Errorf("an open reader still holds %d old files of %q; close it and run PURGE again", c.PinnedFiles, t.Name())
	}
	return fault.Busy.Errorf("a running load or statement still uses old files of %q; run PURGE again when it has ended", t.Name())
}

// hasFilesOf reports whether a log before a state's is left, or a segment that was made before it ended.
func hasFilesOf(t *segment.Table, old *manifest.State) (bool, error) {
	logs, err := t.Dir.List(dirs.LogDir)
	if err != nil || slices.ContainsFunc(logs, func(name string) bool {
		generation, ok := journal.GenerationOf(name)
		return ok && generation < old.Generation
	}) {
		return true, err
	}
	made := map[manifest.Key]bool{}
	if err := t.Log.History(old).Walk(nil, func(e *manifest.Entry) bool {
		for _, k := range e.Added {
			made[k] = true
		}
		return true
	}); err != nil {
		return true, err
	}
	names, err := t.Dir.List(dirs.SegmentsDir)
	return slices.ContainsFunc(names, func(name string) bool {
		k, _, ok := manifest.ParseKey(name)
		return ok && made[k]
	}), err
}
