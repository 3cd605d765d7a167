package drop

import (
	"context"
	"io"
	"sync"

	"example.com/tablefs/internal/disk"
)

// arrival is a spool as one attempt to load it sees it: a prefix that grows
// until the writer has finished.
type arrival struct {
	spool    io.ReaderAt
	progress chan struct{} // signalled when the loader reads or starts to wait

	mu       sync.Mutex
	size     int64
	read     int64
	complete bool
	waiters  []waiter
}

// longestLead is how far a writer may run ahead of the loader. It keeps the
// unread bytes in memory, and stops a huge bad file early.
const longestLead = disk.BypassBytes * 3 / 4

func newArrival(spool io.ReaderAt) *arrival {
	return &arrival{spool: spool, progress: make(chan struct{}, 1)}
}

// ReadAt reads the spool for the loader.
func (a *arrival) ReadAt(p []byte, off int64) (int, error) {
	n, err := a.spool.ReadAt(p, off)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.read = max(a.read, off+int64(n))
	a.signal()
	return n, err
}

func (a *arrival) signal() {
	select {
	case a.progress <- struct{}{}:
	default:
	}
}

// pace holds the writer back until the loader is near, wants more or is done.
func (a *arrival) pace(ctx context.Context, done <-chan struct{}) {
	for a.tooFarAhead() {
		select {
		case <-a.progress:
		case <-done:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (a *arrival) tooFarAhead() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.size-a.read > longestLead && len(a.waiters) == 0
}

// waiter is woken only once its bytes are there, not by every small write.
type waiter struct {
	size  int64
	ready chan struct{}
}

// advance announces that size bytes have arrived, and whether they are all.
func (a *arrival) advance(size int64, complete bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.size, a.complete = size, complete
	waiting := a.waiters[:0]
	for _, w := range a.waiters {
		if complete || size >= w.size {
			close(w.ready)
		} else {
			waiting = append(waiting, w)
		}
	}
	a.waiters = waiting
}

// Wait returns once n bytes have arrived or the file is complete.
func (a *arrival) Wait(ctx context.Context, n int64) (size int64, complete bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.size < n && !a.complete {
		ready := make(chan struct{})
		a.waiters = append(a.waiters, waiter{n, ready})
		a.signal()
		a.mu.Unlock()
		select {
		case <-ready:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		a.mu.Lock()
	}
	return a.size, a.complete, err
}
