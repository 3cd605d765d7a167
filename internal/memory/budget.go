// Package memory divides one process-wide limit between running work and a cache.
package memory

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// DefaultLimit is the limit when the user sets none.
const DefaultLimit = 1 << 30

// What these shares leave is headroom for the runtime and for garbage.
const (
	cachePercent = 40
	workPercent  = 30
)

// Budget is shared by every load and query of a process.
type Budget struct {
	limit int64
	work  *semaphore.Weighted
	cache Cache
}

// NewBudget returns a budget of limit bytes in all.
func NewBudget(limit int64) *Budget {
	b := &Budget{limit: limit}
	b.work = semaphore.NewWeighted(b.WorkLimit())
	b.cache.limit = limit * cachePercent / 100
	return b
}

// Limit is the size of the whole budget.
func (b *Budget) Limit() int64 { return b.limit }

// WorkLimit is the most that can be reserved at one time.
func (b *Budget) WorkLimit() int64 { return b.limit * workPercent / 100 }

// Cache returns the budget's cache.
func (b *Budget) Cache() *Cache { return &b.cache }

// Reserve waits, first come first served, until n bytes are free. A request
// above WorkLimit waits for all of it and so runs alone. To rule out deadlock, a
// caller that holds a reservation asks for more only with TryReserve.
func (b *Budget) Reserve(ctx context.Context, n int64) error {
	return b.work.Acquire(ctx, min(n, b.WorkLimit()))
}

// TryReserve reserves n bytes if they are free now.
func (b *Budget) TryReserve(n int64) bool { return b.work.TryAcquire(min(n, b.WorkLimit())) }

// Release returns a reservation of n bytes.
func (b *Budget) Release(n int64) { b.work.Release(min(n, b.WorkLimit())) }
