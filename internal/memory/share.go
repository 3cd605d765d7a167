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
