package segment

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

// Table is a table of an open store. It is safe for concurrent use.
type Table struct {
	// The exported fields are for the packages below this one.
	Listing *catalog.Table
	Dir     *dirs.Table
	Log     *commitlog.Log
	// Unused has the span of each file that the last sweep found unused.
	Unused struct {
		sync.Mutex
		Spans map[string]commitlog.Span
	}

	Store       *Store
	recoverOnce sync.Once
	durable     atomic.Bool // the table's catalog record is known to be on disk
	mu          sync.Mutex
	snapshot    *Snapshot // the latest
}

// Name is the table's current name, or its last if it was dropped.
func (t *Table) Name() string { return t.Listing.Name() }

// History leads back from the table's latest version.
func (t *Table) History() (manifest.History, error) {
	st, err := t.Read()
	return t.Log.History(st), err
}

// Read returns the table as readers must see it now, recovering it on first use.
func (t *Table) Read() (*manifest.State, error) {
	st, err := t.Log.Refresh()
	if err != nil || t.Dir.ReadOnly {
		return st, err
	}
	t.recoverOnce.Do(func() {
		if wait.GaveUp(t.recover(wait.AtMost(context.Background(), ReaderRecoveryWait))) {
			t.Log.Chores.Add(t.recover)
		}
		st, err = t.Log.Refresh()
	})
	return st, err
}

// Key names the table, whatever it is renamed to. Only a copy of the store has a table with the same one.
func (t *Table) Key() string { return t.Dir.ID.String() }

// RequireListed fails if any process has dropped the table, and brings its name up to date.
func (t *Table) RequireListed() error { return t.Store.Catalog.RequireListed(t.Listing) }

// ready recovers the table, and makes sure that a crash cannot lose the catalog
// record without which nothing committed to it would be found.
func (t *Table) ready(ctx context.Context) error {
	if t.durable.Load() {
		return nil
	}
	if err := t.Dir.RequireWritable(); err != nil {
		return err
	}
	if _, err := t.Read(); err != nil {
		return err
	}
	err := t.Store.Catalog.Journal.Sync(ctx)
	t.durable.Store(err == nil)
	return err
}

// NewStage starts the load of a file with this name, sent by this user.
func (t *Table) NewStage(file string, uid uint32) *staging.Stage {
	return staging.New(t.Dir, file, uid)
}

// NewBackfill starts a Backfill that holds nothing.
func (t *Table) NewBackfill() *staging.Backfill { return &staging.Backfill{Stage: t.NewStage("", 0)} }

func (t *Table) compactionLock() wait.Resource {
	return dirs.LongLock(t.Dir.Path(dirs.StagingDir), "the lock for compaction")
}

// TryLockCompaction makes the caller the table's only compactor, in any process, unless it has one.
func (t *Table) TryLockCompaction(ctx context.Context) (release func(), taken bool, err error) {
	release, err = t.Dir.TryLock(wait.AtMost(ctx, commitlog.BriefWait), t.compactionLock())
	if wait.GaveUp(err) {
		return nil, false, nil
	}
	return release, release != nil, err
}

// LockCompaction is TryLockCompaction that waits.
func (t *Table) LockCompaction(ctx context.Context) (release func(), err error) {
	return t.Dir.Lock(ctx, t.compactionLock())
}

// SettleWait is how long an acknowledgement counts unless it is renewed, and the longest that a reader waits for one.
const SettleWait = 4 * time.Second

// Acknowledge says that the transaction's writer is about to be told of success, ahead
// of Commit. For the next few seconds, readers in other processes wait for the outcome.
// Call it again whenever the writer is told again.
func (p *Prepared) Acknowledge() {
	if !p.done {
		p.acknowledged.Renew(p.table.Dir.Owners, dirs.AcknowledgedSlot(p.id))
	}
}

// Settle waits for the transactions that other processes have just acknowledged,
// since their writers expect to see the rows.
func (t *Table) Settle(ctx context.Context) error {
	return t.await(ctx, func(r *manifest.Record) bool {
		if r.ID.Owner == t.Dir.Owner {
			return false
		}
		recent, err := wait.HasHeartbeat(t.Dir.Owners, dirs.AcknowledgedSlot(r.ID), SettleWait)
		return recent || err != nil
	})
}

// AwaitPrepared waits until the transactions that are prepared now, in any
// process, have ended. It gives up quietly on one that stays open for long.
func (t *Table) AwaitPrepared(ctx context.Context) error {
	return t.await(ctx, func(*manifest.Record) bool { return true })
}

func (t *Table) await(ctx context.Context, awaited func(*manifest.Record) bool) error {
	first, err := t.Read()
	if err != nil || len(first.Pending) == 0 {
		return err
	}
	err = t.Dir.Waiter.Await(wait.AtMost(ctx, SettleWait), func() (*wait.Obstacle, error) {
		st, err := t.Read()
		if err != nil || !slices.ContainsFunc(first.Pending, func(r *manifest.Record) bool { return st.FindPending(r.ID) >= 0 && awaited(r) }) {
			return nil, err
		}
		return new(wait.Obstacle), nil
	})
	if wait.GaveUp(err) {
		return nil
	}
	return err
}

// ConflictWait bounds the wait for a prepared transaction that is in the way.
const ConflictWait = 30 * time.Second

// Redefined reports whether the definition is no longer a snapshot's, once any prepared change to it has ended.
func (t *Table) Redefined(ctx context.Context, since *Snapshot) bool {
	if since == nil || t.await(ctx, func(r *manifest.Record) bool { return r.Change.Definition != nil }) != nil {
		return false
	}
	st, err := t.Read()
	return err == nil && st.Definition.Encoded != since.state.Definition.Encoded
}
