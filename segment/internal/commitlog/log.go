package commitlog

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// Log is a table's log and the state that it gives. It is safe for concurrent use.
type Log struct {
	Journal  *journal.Journal // set once, by the first read
	Archives Archives
	Chores   chores
	dir      *dirs.Table
	created  time.Time

	mu      sync.Mutex
	closed  bool
	state   *manifest.State
	visible *manifest.State // immutable: state plus the assumed commits; nil when stale
	assumed []manifest.Key
	owed    map[manifest.Key]manifest.RecordKind // decisions of this process that are not in the log yet
	changed chan struct{}                        // closed by the next decision of this process
}

// New returns a table's log, which is read on first use.
func New(dir *dirs.Table, created time.Time) *Log {
	return &Log{dir: dir, created: created, Archives: Archives{dir: dir}}
}

// History leads back from a state of the log.
func (l *Log) History(st *manifest.State) manifest.History {
	return manifest.History{State: st, Archives: &l.Archives, Created: l.created}
}

// Refresh replays new records. A transaction that is bound to commit counts as
// committed before its commit record exists, so neither a full disk nor a
// read-only store hides an acknowledged load.
func (l *Log) Refresh() (*manifest.State, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, err
	}
	decided, err := l.decided()
	if err != nil {
		return nil, err
	}
	var assumed []manifest.Key
	for _, r := range decided {
		if r.Kind == manifest.KindCommit {
			assumed = append(assumed, r.ID)
		}
	}
	if l.visible == nil || !slices.Equal(assumed, l.assumed) {
		l.visible, l.assumed = l.state.Assuming(assumed), assumed
	}
	return l.visible, nil
}

// catchUp replays new records. The caller holds l.mu.
func (l *Log) catchUp() error {
	if l.closed {
		return &fs.PathError{Op: "read", Path: l.dir.Home, Err: fs.ErrClosed}
	}
	if l.Journal == nil {
		log, err := journal.Open(l.dir.FS, l.dir.Logs, l.dir.Waiter, l.dir.Path(dirs.LogDir), l.dir.Mode())
		if err != nil {
			return err
		}
		l.Journal, l.owed = log, map[manifest.Key]manifest.RecordKind{}
	}
	return l.Journal.Read(func(stored journal.Record) (err error) {
		l.visible = nil
		l.state, err = manifest.Replay(l.state, stored, l.dir.LogPath(stored.Generation))
		return err
	})
}

// Write runs do as the table's only writer, after recording every outcome that is certain.
func (l *Log) Write(ctx context.Context, do func(*manifest.State) error) error {
	if err := l.dir.RequireWritable(); err != nil {
		return err
	}
	l.mu.Lock()
	var err error
	if l.Journal == nil {
		err = l.catchUp()
	}
	l.mu.Unlock()
	if err != nil {
		return err
	}
	return l.Journal.Exclusively(ctx, func() error {
		if err := l.recordDecisions(ctx); err != nil {
			return err
		}
		l.mu.Lock()
		st := l.state.Clone()
		l.mu.Unlock()
		return do(st)
	})
}

func (l *Log) recordDecisions(ctx context.Context) error {
	decided, err := l.Reconcile()
	if err != nil {
		return err
	}
	for _, r := range decided {
		if r.ID.Owner != l.dir.Owner { // its owner may have died before syncing it
			if err := l.Journal.Sync(ctx); err != nil {
				return err
			}
		}
		if err := l.Append(ctx, &r, nil, 0); err != nil {
			return err
		}
	}
	return nil
}

// Reconcile catches up, forgets the decisions that the log has, and returns those it lacks.
func (l *Log) Reconcile() ([]manifest.Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, err
	}
	for id := range l.owed {
		if l.state.FindPending(id) < 0 {
			delete(l.owed, id)
		}
	}
	return l.decided()
}

// Append writes a record and reads it back. The caller is the table's writer.
func (l *Log) Append(ctx context.Context, r *manifest.Record, blob []byte, spare int64) error {
	before := l.Journal.End()
	if err := l.Journal.Append(ctx, codec.Encode(r.Code), blob, spare); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return err
	}
	if l.Journal.End() == before {
		return journal.Damaged(l.dir.LogPath(before.Generation), "a record just written at byte %d cannot be read", before.Offset)
	}
	return nil
}

// Flush records every outcome that is certain, durably.
func (l *Log) Flush(ctx context.Context) error {
	if err := l.Write(ctx, func(*manifest.State) error { return nil }); err != nil {
		return err
	}
	return l.Journal.Sync(ctx)
}

func (l *Log) Close() error {
	l.Chores.stop()
	l.mu.Lock()
	owes := len(l.owed) > 0 && !l.closed
	l.mu.Unlock()
	var err error
	if owes { // an abort that stays unrecorded would turn into a commit
		if err = l.Flush(Briefly); wait.GaveUp(err) {
			err = nil // Abort has left a tombstone, or reported that it could not
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Journal != nil && !l.closed {
		l.Journal.Close()
	}
	l.closed = true
	return err
}
