package drop

import (
	"context"

	"example.com/tablefs/format/types"
)

// pooledRows bounds the distinct rows of a load that are pooled with those of others.
const pooledRows = 256

// repeatsByChance reports whether the files of a name repeat rows as a matter of course, as events without a time or an id do.
// It looks within the file, and within and among the loads, but not between the two, which is what is in question.
func repeatsByChance(comparisons []comparison) bool {
	var all side
	pooled := map[uint64]int32{} // small loads say little one by one
	for i, c := range comparisons {
		if i == 0 {
			all = c.overlap.later
		}
		if c.overlap.few == nil {
			all.distinct, all.twins = all.distinct+c.overlap.earlier.distinct, all.twins+c.overlap.earlier.twins
		}
		for row, count := range c.overlap.few {
			pooled[row] += count
		}
	}
	for _, count := range pooled {
		all.add(count)
	}
	return all.repeats()
}

// likeness is how a file resembles an earlier load. The zero value is not at all, or only by chance.
type likeness string

const (
	grown      likeness = "holds all of"
	correction likeness = "repeats most of the rows of"
	part       likeness = "is a part of"
	cutOff     likeness = "seems to have been cut off in a copy of"
)

// comparison is a file held against one earlier load.
type comparison struct {
	pair
	overlap overlap
	// latest says that the load is the one that a sender would be repeating. Only then is one row evidence.
	latest bool
	sorted bool // so which row came first is unknown
	// endsMidLine is about the file, and endedLine about the load's.
	endsMidLine, endedLine bool
	// whole is the columns that come before the file's last, and so cannot have been cut.
	whole types.Schema
}

func newComparison(ctx context.Context, earlier storedLoad, in *input, sorted bool) (c comparison, err error) {
	columns, err := earlier.columns(in.result.Schema)
	if err != nil {
		return c, err
	}
	c.pair = pair{earlier, in.rows(), columnsIn(columns, in.files)}
	c.sorted = sorted
	c.endsMidLine, _ = in.ending()
	c.whole = in.fields[:max(0, len(in.fields)-1)]
	c.overlap, err = c.measure(ctx, 1)
	return c, err
}

// likeness takes whether the feed repeats rows by chance.
func (c *comparison) likeness(ctx context.Context, byChance bool) (likeness, error) {
	if cut, err := c.isCutOff(ctx, byChance); cut || err != nil {
		return cutOff, err
	}
	o := c.overlap
	within := o.lacking() == 0 || o.lacking() == 1 && c.endsMidLine
	if !byChance || o.bits >= convincingBits {
		switch {
		case 2*o.equal > o.earlier.distinct && (o.equal > 1 || c.latest || c.later.rows == 1):
			return correction, nil
		case within && 2*o.equal > o.later.distinct && (o.equal > 1 || c.latest && (o.startAlike || c.sorted)):
			return part, nil
		}
	}
	run := o.runLength(c.earlier.rows)
	if run == 0 || len(c.columns) == 0 || 2*o.shared < o.earlier.rows && !within {
		return "", nil
	}
	// Rows that could repeat by chance do not do so in the same order.
	switch ordered, err := c.measure(ctx, run); {
	case err != nil || ordered.once <= run:
		return "", err
	case 2*ordered.once > ordered.earlier.rows:
		return correction, nil
	case within && 2*ordered.once > ordered.later.rows:
		return part, nil
	}
	return "", nil
}
