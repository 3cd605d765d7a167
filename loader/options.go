package loader

import (
	"cmp"

	"example.com/tablefs/format"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/loader/infer"
)

const (
	// A block of input becomes one blocklet. At this size a column's chunk is worth
	// a read of its own, and a medium file still has blocks for every core.
	defaultBlockBytes = 8 << 20
	defaultFileBytes  = 1 << 30
)

// Options steer a load. The zero value works everything out from the file.
type Options struct {
	Layout csv.Options
	Values infer.Options
	Format format.Options
	Order  Order

	BadRecords BadRecords
	Sheet      string // of a workbook; empty for its only one

	BlockBytes int   // of input in a blocklet; 0 to derive it from the budget
	FileBytes  int64 // after which a new data file is started; 0 for the default
	RunBytes   int64 // that a worker sorts at a time; 0 to derive it from the budget
}

// Set sets a reading property from its text. It reports false if there is no such property.
func (o *Options) Set(name, value string) (known bool, err error) {
	if name == "bad_records" {
		return true, o.BadRecords.set(value)
	}
	if name == "sheet" {
		o.Sheet = value
		return true, nil
	}
	if known, err := o.Order.Set(name, value); known {
		return true, err
	}
	if known, err := o.Format.Set(name, value); known {
		return true, err
	}
	if known, err := o.Layout.Set(name, value); known {
		return true, err
	}
	return o.Values.Set(name, value)
}

func (o *Options) blockBytes() int  { return cmp.Or(o.BlockBytes, defaultBlockBytes) }
func (o *Options) fileBytes() int64 { return cmp.Or(o.FileBytes, defaultFileBytes) }

// leastBlockBytes still holds a page of a wide table.
const leastBlockBytes = 1 << 20

// blockBytesFor is the size of block at which a few jobs fit the budget side by side.
func blockBytesFor(budget *memory.Budget) int {
	const jobs = 3
	return int(min(max(budget.Work.Limit()/jobs/jobBytes(1, 0), leastBlockBytes), defaultBlockBytes))
}

// coverExpansion returns the largest block size, up to the wanted one, for which there is room to
// decompress: one block waits for the loader while the next is made.
func coverExpansion(room *memory.Allowance, wanted int) int {
	for ; wanted/2 >= pieceBytes; wanted /= 2 {
		if bytes := 2 * int64(wanted); bytes <= room.Share.Limit() && room.Cover(bytes) {
			break
		}
	}
	return wanted
}

const usualWindow = 8 << 20

// windowBytesFor bounds the history of a zstd file. It always admits the levels up to 19.
func windowBytesFor(budget *memory.Budget) uint64 {
	return uint64(min(max(budget.Work.Limit()/2, usualWindow), limits.WindowBytes))
}
