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
	// earlyLoadBytes is the same for each file that is converted while it is being written.
	earlyLoadBytes = 16 << 20
	// loadBytes of the memory for running work is out of the reach of operators.
	loadBytes = 32 << 20
)

// Budget is shared by every load and query of a process.
type Budget struct {
	// These three draw on the same memory, for the buffers that running work needs.
	Work    *Share // loads and upkeep
	Queries *Share // operators, which never wait for it and may keep it for long
	Output  *Share // results on their way to a reader
	// Spare is for buffers that only make work faster, such as those for reading ahead. Nobody
	// waits for it, so it may be held while waiting for anything.
	Spare *Share

	Reports           *work.Gate    // queries that sort, group or join
	Exports           *work.Gate    // Parquet files, workbooks and compressed text that are being written
	EarlyLoads, Loads chan struct{} // a token for each file that is being loaded; the second kind only for whole files
	Printers          chan struct{} // a token for each goroutine that prints results without a part of Spare

	limit int64
	cache *Cache
}

// NewBudget returns a budget of limit bytes in all.
func NewBudget(limit int64) *Budget { return divide(limit, limit, 0) }

// NewProcessBudget is NewBudget for a limit that must also hold the program itself.
func NewProcessBudget(limit int64) *Budget {
	shared := max(limit-ProgramBytes, limit/2)
	return divide(limit, shared, min(unreservedBytes, shared/3))
}

func divide(limit, shared, unreserved int64) *Budget {
	reports, working := int(max(1, shared/reportBytes)), &pool{limit: shared * workPercent / 100}
	return &Budget{
		Work: working.share(working.limit), Output: working.share(working.limit),
		Queries: working.share(working.limit - min(working.limit/4, loadBytes)),
		Spare:   NewShare(shared * sparePercent / 100),
		Reports: &work.Gate{Seats: reports}, Exports: &work.Gate{Seats: reports},
		Printers:   make(chan struct{}, max(1, min(shared/printerBytes, int64(work.Cores())))),
		EarlyLoads: make(chan struct{}, max(2, shared/earlyLoadBytes)), Loads: make(chan struct{}, 2),
		limit: limit, cache: &Cache{limit: shared*cachePercent/100 - unreserved},
	}
}

// Metered returns the same budget, but keeps in meter how much is reserved through it.
func (b *Budget) Metered(meter *atomic.Int64) *Budget {
	metered := *b
	for _, share := range []**Share{&metered.Work, &metered.Queries, &metered.Output, &metered.Spare} {
		*share = &Share{(*share).claim, meter}
	}
	return &metered
}

// Limit is the size of the whole budget.
func (b *Budget) Limit() int64 { return b.limit }

// Cache returns the budget's cache.
func (b *Budget) Cache() *Cache { return b.cache }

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
