package loader

import (
	"cmp"

	"example.com/tablefs/format"
	"example.com/tablefs/format/csv"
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
