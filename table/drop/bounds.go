package drop

import (
	"sync/atomic"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment"
)

// storedBounds tells a load whether a column of the table can widen to DOUBLE.
type storedBounds struct {
	table *segment.Snapshot
	// reliedOn means that the load is void if the table gains rows before it commits.
	reliedOn atomic.Bool
}

// fitDouble reports whether no value of an exact column has more digits than a DOUBLE is sure to keep.
func (b *storedBounds) fitDouble(column types.Column) bool {
	const doubleDigits = 15
	stats, err := b.table.Index().Stats(column)
	short := types.DecimalOf(doubleDigits, 0)
	fits := err == nil && (!stats.HasValues() || !stats.Loose && short.Holds(stats.Min) && short.Holds(stats.Max))
	if fits {
		b.reliedOn.Store(true)
	}
	return fits
}
