package segment

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

const (
	logDir      = "log"
	segmentsDir = "segments"
	stagingDir  = "staging"
	keptDir     = "kept"
)

// Table is a table of an open store. It is safe for concurrent use.
type Table struct {
	store   *Store
	id      key
	dir     string
	created time.Time
	name    atomic.Pointer[string]
	named   atomic.Pointer[time.Time]

	recoverOnce sync.Once
	chores      chores
	listed      atomic.Bool // the table's catalog record is known to be durable
	building    atomic.Bool // BuildTable is filling it, so it takes loads without being in the catalog
	derived     atomic.Bool // it was built as a materialized view, which its name shows only once it is listed
	abandoned   atomic.Bool // BuildTable failed
	everNamed   bool        // by the catalog, whose lock guards it
	archives    sync.Map    // generation to *archive

	sweepMu     sync.Mutex
	unusedSpans map[string]span // of the files that the last sweep found unused

	mu       sync.Mutex
	log      *journal.Journal // set once, by the first read
	closed   bool
	state    *state
	view     *state // immutable: state plus the assumed commits; nil when stale
	assumed  []key
	snapshot *Snapshot
	owed     map[key]recordKind // decisions of this process that are not in the log yet
	changed  chan struct{}      // closed by the next decision of this process
}

// Name is the table's current name, or its last if it was dropped.
func (t *Table) Name() string {
	if name := t.name.Load(); name != nil {
		return *name
	}
	return ""
}

// Created is when the table was created.
func (t *Table) Created() time.Time { return t.created }

func (t *Table) path(elements ...string) string {
	return filepath.Join(t.dir, filepath.Join(elements...))
}

// read returns the table as readers must see it now, recovering it on first use.
func (t *Table) read() (*state, error) {
	st, err := t.refresh()
	if err != nil || t.store.readOnly {
		return st, err
	}
	t.recoverOnce.Do(func() {
		if wait.GaveUp(t.recover(wait.AtMost(context.Background(), readerRecoveryWait))) {
			t.chores.add(t.recover)
		}
		st, err = t.refresh()
	})
	return st, err
}

// refresh replays new records. A transaction that is bound to commit counts as
// committed before its commit record exists, so neither a full disk nor a
// read-only store hides an acknowledged load.
func (t *Table) refresh() (*state, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.catchUp(); err != nil {
		return nil, err
	}
	decided, err := t.decided()
	if err != nil {
		return nil, err
	}
	var assumed []key
	for _, r := range decided {
		if r.kind == kindCommit {
			assumed = append(assumed, r.id)
		}
	}
	if t.view == nil || !slices.Equal(assumed, t.assumed) {
		t.view, t.assumed = t.state.clone(), assumed
		for _, id := range assumed {
			i := t.view.findPending(id)
			at := t.view.pending[i].time
			t.view.commit(t.view.take(i), at)
		}
		t.view.assumed = t.view.version - t.state.version
	}
	return t.view, nil
}

// catchUp replays new records. The caller holds t.mu.
func (t *Table) catchUp() error {
	if t.closed {
		return &fs.PathError{Op: "read", Path: t.dir, Err: fs.ErrClosed}
	}
	if t.log == nil {
		log, err := journal.Open(t.store.fsys, t.store.waiter, t.path(logDir), t.store.mode())
		if err != nil {
			return err
		}
		t.log, t.owed = log, map[key]recordKind{}
	}
	return t.log.Read(t.replay)
}

// write runs do as the table's only writer, after recording every outcome that is certain.
func (t *Table) write(ctx context.Context, do func(*state) error) error {
	if err := t.store.requireWritable(); err != nil {
		return err
	}
	t.mu.Lock()
	var err error
	if t.log == nil {
		err = t.catchUp()
	}
	t.mu.Unlock()
	if err != nil {
		return err
	}
	return t.log.Exclusively(ctx, func() error {
		if err := t.recordDecisions(ctx); err != nil {
			return err
		}
		t.mu.Lock()
		st := t.state.clone()
		t.mu.Unlock()
		return do(st)
	})
}

func (t *Table) recordDecisions(ctx context.Context) error {
	decided, err := t.takeStock()
	if err != nil {
		return err
	}
	for _, r := range decided {
		if r.id.owner != t.store.owner { // its owner may have died before syncing it
			if err := t.log.Sync(ctx); err != nil {
				return err
			}
		}
		if err := t.append(ctx, &r, nil, 0); err != nil {
			return err
		}
	}
	return nil
}

// takeStock catches up, forgets the decisions that the log has, and returns those it lacks.
func (t *Table) takeStock() ([]record, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.catchUp(); err != nil {
		return nil, err
	}
	for id := range t.owed {
		if t.state.findPending(id) < 0 {
			delete(t.owed, id)
		}
	}
	return t.decided()
}

// append writes a record and reads it back. The caller is the table's writer.
func (t *Table) append(ctx context.Context, r *record, blob []byte, spare int64) error {
	before := t.log.End()
	if err := t.log.Append(ctx, encode(r.code), blob, spare); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.catchUp(); err != nil {
		return err
	}
	if t.log.End() == before {
		return journal.Damaged(journal.Path(t.path(logDir), before.Generation), "a record just written at byte %d cannot be read", before.Offset)
	}
	return nil
}

func (t *Table) close() error {
	t.chores.stop()
	t.mu.Lock()
	owes := len(t.owed) > 0 && !t.closed
	t.mu.Unlock()
	var err error
	if owes { // an abort that stays unrecorded would turn into a commit
		if err = t.flush(briefly); wait.GaveUp(err) {
			err = nil // Abort has left a tombstone, or reported that it could not
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.log != nil && !t.closed {
		t.log.Close()
	}
	t.closed = true
	return err
}

// flush records every outcome that is certain, durably.
func (t *Table) flush(ctx context.Context) error {
	if err := t.write(ctx, func(*state) error { return nil }); err != nil {
		return err
	}
	return t.log.Sync(ctx)
}

// remove deletes files that nothing refers to.
func (t *Table) remove(paths ...string) error {
	var errs []error
	for _, path := range paths {
		errs = append(errs, disk.RemoveIfPresent(t.store.fsys, path))
	}
	return errors.Join(errs...)
}
