// Package memory divides one process-wide limit between running work and a cache.
package memory

import (
	"sync/atomic"

	"golang.org/x/sys/unix"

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
	// Work is for the buffers that running work needs.
	Work *Share
	// Spare is for buffers that only make work faster, such as those for reading ahead. Nobody
	// waits for it, so it may be held while waiting for anything.
	Spare *Share

	Reports  Gate // queries that sort, group or join
	Exports  Gate // Parquet files and workbooks that are being written; each may run a report
	Printers Gate // goroutines that print results without a part of Spare

	limit int64
	cache Cache
}

// NewBudget returns a budget of limit bytes in all.
func NewBudget(limit int64) *Budget { return divide(limit, limit, 0) }

// NewProcessBudget is NewBudget for a limit that must also hold the program itself.
func NewProcessBudget(limit int64) *Budget {
	shared := max(limit-ProgramBytes, limit/2)
	return divide(limit, shared, min(unreservedBytes, shared/3))
}

func divide(limit, shared, unreserved int64) *Budget {
	reports := max(1, shared/reportBytes)
	return &Budget{
		Work: NewShare(shared * workPercent / 100), Spare: NewShare(shared * sparePercent / 100),
		Reports: make(Gate, reports), Exports: make(Gate, reports),
		Printers: make(Gate, max(1, min(shared/printerBytes, int64(work.Cores())))),
		limit:    limit, cache: Cache{limit: shared*cachePercent/100 - unreserved},
	}
}

// Limit is the size of the whole budget.
func (b *Budget) Limit() int64 { return b.limit }

// Cache returns the budget's cache.
func (b *Budget) Cache() *Cache { return &b.cache }

// mappedShare of the limit, taken from the headroom, may lie outside the Go heap.
const mappedShare = 16

var mappedBytes atomic.Int64

// Map returns n bytes outside the Go heap, page-aligned and on huge pages if the
// system has them, or nil if they cannot be spared. The caller must Unmap them.
func (b *Budget) Map(n int64) []byte {
	if mappedBytes.Add(n) <= b.limit/mappedShare {
		if data, err := unix.Mmap(-1, 0, int(n), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON); err == nil {
			_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only a hint
			return data
		}
	}
	mappedBytes.Add(-n)
	return nil
}

// Unmap frees what Map returned.
func Unmap(data []byte) {
	_ = unix.Munmap(data) // fails only for what was never mapped
	mappedBytes.Add(-int64(len(data)))
}
