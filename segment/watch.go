package segment

import (
	"context"
	"io/fs"
	"sync"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/idle"
	"example.com/tablefs/segment/internal/dirs"
)

// lookInterval paces the looks for a change that no event announces.
const lookInterval = 50 * time.Millisecond

// Watch collects what one wait depends on. The catalog is always part of it.
type Watch struct {
	store *Store
	wake  chan struct{}
	// blind says that something may change without an event.
	blind bool
}

// Await calls look until it is done or fails. In between it sleeps until some process
// writes to the catalog, or to a table that the last look named to its Watch.
func (s *Store) Await(ctx context.Context, look func(*Watch) (done bool, err error)) error {
	wake := make(chan struct{}, 1)
	defer s.logs.forget(wake)
	for {
		w := &Watch{store: s, wake: wake}
		w.add(s.Dir.Path(dirs.CatalogDir))
		if done, err := look(w); done || err != nil {
			return err
		}
		idle.Stir() // what another process changed may have taken memory to read
		var again <-chan time.Time
		if w.blind {
			again = time.After(lookInterval)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-wake:
		case <-again:
		}
	}
}

// Table ends the next sleep if the table changes from now on, so it comes before reading the table.
func (w *Watch) Table(t *Table) {
	w.add(t.Dir.Path(dirs.LogDir))
	// A prepared transaction commits without a write if its process dies or its disk fails.
	if st, err := t.Read(); err == nil && len(st.Pending) > 0 {
		w.blind = true
	}
}

func (w *Watch) add(log string) {
	// Other programs may have used up the user's share of inotify.
	if err := w.store.logs.notify(log, w.wake); err != nil {
		w.blind = true
	}
}

// AwaitVersion returns once the table is at another version than this one. It fails if the table is dropped.
func (t *Table) AwaitVersion(ctx context.Context, version uint64) error {
	return t.Store.Await(ctx, func(w *Watch) (bool, error) {
		w.Table(t)
		if st, err := t.Read(); err != nil || st.Version != version {
			return true, err
		}
		return false, t.RequireListed()
	})
}

// logWatcher is a store's one notifier, which the first wait makes.
type logWatcher struct {
	mu       sync.Mutex
	notifier *disk.Notifier
	closed   bool
}

func (l *logWatcher) notify(log string, wake chan<- struct{}) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fs.ErrClosed
	}
	if l.notifier == nil {
		if l.notifier, err = disk.NewNotifier(); err != nil {
			return err
		}
	}
	return l.notifier.Notify(log, wake)
}

func (l *logWatcher) forget(wake chan<- struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.notifier != nil {
		l.notifier.Forget(wake)
	}
}

func (l *logWatcher) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.notifier != nil && !l.closed {
		// The kernel takes some milliseconds to end the watches, and nothing depends on that.
		go func() { _ = l.notifier.Close() }()
	}
	l.closed = true
}
