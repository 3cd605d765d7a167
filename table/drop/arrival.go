package drop

import (
	"context"
	"io"
	"sync"
)

// arrival is a spool as one attempt to load it sees it: a prefix that grows
// until the writer has finished.
type arrival struct {
	io.ReaderAt

	mu       sync.Mutex
	size     int64
	complete bool
	waiters  []waiter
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
