package segment

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

// purgedValue stands where a column's definition quoted a value of a row.
const purgedValue = "(purged)"

// Rewriter copies every segment of a table without the rows and columns that no retained version shows.
type Rewriter func(context.Context, *Table) error

// Purge gives up every earlier version, and leaves in the table's directory no
// byte of a row or column that the latest lacks, other than in kept files. After
// a failure or a crash the latest version is intact, and Purge can be run again.
func (t *Table) Purge(ctx context.Context, rewrite Rewriter) error {
	if err := t.recoverAgain(ctx); err != nil {
		return err
	}
	if err := t.forgetQuotedValues(ctx); err != nil {
		return err
	}
	st, err := t.read()
	if err != nil {
		return err
	}
	if err := t.expire(ctx, st.version); err != nil && !errors.Is(err, ErrConflict) { // the rewrite sees to what a compaction left
		return err
	}
	if err := t.leaveOldBytesBehind(ctx); err != nil {
		return err
	}
	if err := t.AwaitPrepared(ctx); err != nil {
		return err
	}
	if st, err = t.read(); err != nil {
		return err
	}
	if err := rewrite(ctx, t); err != nil {
		return err
	}
	// Only now is every reader gone that could still be looking for an earlier version.
	if err := t.removeAllOf(ctx, st); err != nil {
		return err
	}
	for generation := uint64(1); generation < st.generation; generation++ {
		if err := t.write(ctx, func(now *state) error { return t.scrubHistory(generation, now) }); err != nil {
			return err
		}
	}
	return errors.Join(t.store.fsys.SyncDir(t.path(segmentsDir)), t.store.fsys.SyncDir(t.path(logDir)))
}

// leaveOldBytesBehind starts a generation for the copies that are small enough to be inline.
// It waits for a running compaction, which may be keeping rows for versions just given up.
func (t *Table) leaveOldBytesBehind(ctx context.Context) error {
	release, err := t.AwaitCompactionTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	return t.endGeneration(ctx)
}

// forgetQuotedValues takes out of the schema the values that made columns text.
func (t *Table) forgetQuotedValues(ctx context.Context) error {
	return Retry{}.Do(ctx, func(ctx context.Context) error {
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
		return t.Apply(ctx, Transaction{Operation: "purge", Base: now, Schema: schema})
	})
}

// scrubHistory replaces a history file by one without notes and sketches, and
// without the definitions of versions that were given up. The caller is the table's writer.
func (t *Table) scrubHistory(generation uint64, now *state) error {
	t.forgetArchive(generation)
	a, err := t.archive(generation)
	if err != nil {
		return err
	}
	entries, err := t.archivedEntries(generation, a)
	if err != nil {
		return err
	}
	empty, err := (&definition{}).with(nil, nil, "")
	if err != nil {
		return err
	}
	scrubbed := make([]*entry, len(entries))
	for i, original := range entries {
		e := *original
		e.loads = slices.Clone(e.loads)
		for j := range e.loads {
			e.loads[j].Note, e.loads[j].Sketch = "", ""
			e.loads[j].Extra, _, _ = strings.Cut(e.loads[j].Extra, "\n")
		}
		if e.definition != nil && e.Version <= now.floor {
			e.definition = empty
		}
		scrubbed[i] = &e
	}
	path := t.historyPath(generation)
	if err := disk.WriteFile(t.store.fsys, path+".new", a.encode(scrubbed)); err != nil {
		return err
	}
	defer t.forgetArchive(generation)
	return t.store.fsys.Rename(path+".new", path)
}

// removeAllOf deletes the segments and earlier logs of a state, or says why it cannot.
func (t *Table) removeAllOf(ctx context.Context, old *state) error {
	var c Cleaned
	err := t.store.waiter.Await(wait.AtMost(ctx, t.store.tuning.readerWait), func() (*wait.Obstacle, error) {
		c = Cleaned{}
		if err := t.sweep(ctx, &c); err != nil {
			return nil, err
		}
		if left, err := t.hasFilesOf(old); !left || err != nil {
			return nil, err
		}
		return &wait.Obstacle{Pause: t.store.tuning.readerWait / 40}, nil
	})
	switch {
	case err != wait.ErrGaveUp: // not GaveUp: a sweep that gave up has a better message
		return err
	case c.HeldFiles > 0:
		return fault.Busy.Errorf("an open reader still holds %d old files of %q; close it and run PURGE again", c.HeldFiles, t.Name())
	}
	return fault.Busy.Errorf("a running load or statement still uses old files of %q; run PURGE again when it has ended", t.Name())
}

// hasFilesOf reports whether a log before a state's is left, or a segment that was made before it ended.
func (t *Table) hasFilesOf(old *state) (bool, error) {
	logs, err := t.store.fsys.List(t.path(logDir))
	if err != nil || slices.ContainsFunc(logs, func(name string) bool {
		generation, ok := journal.GenerationOf(name)
		return ok && generation < old.generation
	}) {
		return true, err
	}
	made := map[key]bool{}
	if err := t.walk(old, nil, func(e *entry) bool {
		for _, k := range e.added {
			made[k] = true
		}
		return true
	}); err != nil {
		return true, err
	}
	names, err := t.store.fsys.List(t.path(segmentsDir))
	return slices.ContainsFunc(names, func(name string) bool {
		k, _, ok := parseKey(name)
		return ok && made[k]
	}), err
}
