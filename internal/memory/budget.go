// Package memory divides one process-wide limit between running work and a cache.
package memory

import (
	"context"

	"golang.org/x/sync/semaphore"

	"example.com/tablefs/internal/idle"
	"example.com/tablefs/internal/work"
)

// DefaultLimit is the limit when the user sets none.
const DefaultLimit = 1 << 30

// ProgramBytes is about how much of the executable is resident.
const ProgramBytes = 28 << 20

// What these shares leave is headroom for the runtime and for garbage.
const (
	cachePercent = 40
	workPercent  = 30
	sparePercent = 10
)

const (
	// unreservedBytes is taken from the cache's share, for the runtime and the buffers that each client has without a reservation.
	unreservedBytes = 32 << 20
	// reportBytes is how much of the limit there must be for each report that runs at once.
	reportBytes = 48 << 20
	// printerBytes is the same for each printer that found no spare memory.
	printerBytes = 64 << 20
)

// Budget is shared by every load and query of a process.
type Budget struct {
	limit, workLimit int64

	work     *semaphore.Weighted
	cache    Cache
	spare    *Budget
	reports  Gate
	exports  Gate
	printers Gate
}

// NewBudget returns a budget of limit bytes in all.
func NewBudget(limit int64) *Budget { return divide(limit, limit, 0) }

// NewProcessBudget is NewBudget for a limit that must also hold the program itself.
func NewProcessBudget(limit int64) *Budget {
	shared := max(limit-ProgramBytes, limit/2)
	return divide(limit, shared, min(unreservedBytes, shared/3))
}

func divide(limit, shared, unreserved int64) *Budget {
	b := NewWorkBudget(shared * workPercent / 100)
	b.limit, b.cache.limit = limit, shared*cachePercent/100-unreserved
	b.spare = NewWorkBudget(shared * sparePercent / 100)
	b.reports = make(Gate, max(1, shared/reportBytes))
	b.exports = make(Gate, cap(b.reports))
	b.printers = make(Gate, max(1, min(shared/printerBytes, int64(work.Cores()))))
	return b
}

// NewWorkBudget returns a budget apart from the process's, in which n bytes can be reserved. It has no other shares.
func NewWorkBudget(n int64) *Budget {
	return &Budget{limit: n, workLimit: n, work: semaphore.NewWeighted(n)}
}

// Limit is the size of the whole budget.
func (b *Budget) Limit() int64 { return b.limit }

// WorkLimit is the most that can be reserved at one time.
func (b *Budget) WorkLimit() int64 { return b.workLimit }

// Spare is the share for buffers that only make work faster, such as those for reading ahead. Nobody
// waits for it, so unlike a reservation it may be held while waiting for anything.
func (b *Budget) Spare() *Budget { return b.spare }

// Reports bounds the queries that sort, group or join at one time.
func (b *Budget) Reports() Gate { return b.reports }

// Exports bounds the Parquet files and workbooks that are written at one time. Each may run a report.
func (b *Budget) Exports() Gate { return b.exports }

// Printers bounds the goroutines that print results without a part of the spare memory.
func (b *Budget) Printers() Gate { return b.printers }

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
func (b *Budget) Release(n int64) {
	idle.Postpone()
	b.work.Release(min(n, b.WorkLimit()))
}
