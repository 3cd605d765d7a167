package memory

import (
	"context"

	"golang.org/x/sync/semaphore"

	"example.com/tablefs/internal/idle"
)

// Share is a number of bytes from which reservations are made.
type Share struct {
	limit int64
	free  *semaphore.Weighted
}

// NewShare returns a share in which n bytes can be reserved.
func NewShare(n int64) *Share { return &Share{n, semaphore.NewWeighted(n)} }

// Limit is the most that can be reserved at one time.
func (s *Share) Limit() int64 { return s.limit }

// Reserve waits, first come first served, until n bytes are free. A request
// above Limit waits for all of it and so runs alone. To rule out deadlock, a
// caller that holds a reservation asks for more only with TryReserve.
func (s *Share) Reserve(ctx context.Context, n int64) error {
	return s.free.Acquire(ctx, min(n, s.limit))
}

// TryReserve reserves n bytes if they are free now.
func (s *Share) TryReserve(n int64) bool { return s.free.TryAcquire(min(n, s.limit)) }

// Release returns a reservation of n bytes.
func (s *Share) Release(n int64) {
	idle.Postpone()
	s.free.Release(min(n, s.limit))
}

// Allowance is a reservation that grows with what it covers, and never waits. One goroutine uses it at a time.
type Allowance struct {
	Share *Share
	// Free is how many bytes are covered without a reservation, so that work goes on when the budget is spent.
	Free int64

	// Most, unless it is 0, is the most that is ever covered.
	Most int64
	held int64
}

// Cover reports whether so many bytes in all may be held, and reserves what that takes.
func (a *Allowance) Cover(bytes int64) bool {
	if more := bytes - a.Covered(); more > 0 {
		if a.Most > 0 && bytes > a.Most || !a.Share.TryReserve(more) {
			return false
		}
		a.held += more
	}
	return true
}

// Covered is how many bytes may be held now.
func (a *Allowance) Covered() int64 { return a.Free + a.held }

// Release gives the reservation back. The allowance can be used again.
func (a *Allowance) Release() {
	if a.held > 0 {
		a.Share.Release(a.held)
		a.held = 0
	}
}

// Gate bounds how many tasks run at once, for those whose buffers are too many and too small to reserve one by one.
type Gate chan struct{}

// Pass runs a task once fewer than the gate's number are running. The task must not wait for one that is outside.
func (g Gate) Pass(ctx context.Context, task func() error) error {
	select {
	case g <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-g }()
	return task()
}
