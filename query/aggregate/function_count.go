package aggregate

import (
	"math/bits"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var count = function{
	result: func(types.Type) (types.Type, bool) { return bigint, true },
	bind: func(a argument) finisher {
		counted := a.counted()
		return func(out *vector.Vector, states []*vector.Vector) error {
			counted.into(out.Ints, states)
			return nil
		}
	},
}

// counted locates the states that give the number of an argument's values. Counting
// rows and nulls apart lets all arguments without nulls share one count.
type counted struct{ rows, nulls int }

func (a argument) counted() counted {
	c := counted{rows: argument{layout: a.layout, feed: a.feed, value: noValue}.state(rowCounts), nulls: -1}
	if a.value != noValue {
		c.nulls = a.state(nullCounts)
	}
	return c
}

func (c counted) into(dst []int64, states []*vector.Vector) []int64 {
	copy(dst, states[c.rows].Ints)
	if c.nulls >= 0 {
		for i, nulls := range states[c.nulls].Ints {
			dst[i] -= nulls
		}
	}
	return dst
}

var (
	rowCounts  = &stateKind{bigints(1), func(types.Type) accumulator { return new(rowCounter) }}
	nullCounts = &stateKind{bigints(1), func(types.Type) accumulator { return new(nullCounter) }}
)

// counter is a number for each group. It takes no memory until one is above zero.
type counter struct {
	groups int
	counts []int64
}

func (c *counter) grow(groups int) { c.groups = groups }
func (c *counter) bytes() int      { return 8 * cap(c.counts) }

func (c *counter) all() []int64 {
	c.counts = grown(c.counts, c.groups)
	return c.counts
}

func (c *counter) save(out []*vector.Vector, ids []uint32) {
	gatherOrZero(out[0].Ints, c.counts, ids)
}

func (c *counter) load(ids []uint32, in []*vector.Vector) {
	if allZero(in[0].Ints) {
		return
	}
	counts := c.all()
	for i, n := range in[0].Ints {
		counts[ids[i]] += n
	}
}

type rowCounter struct{ counter }

func (c *rowCounter) add(g *grouping, _ *vector.Vector) {
	counts := c.all()
	for _, few := range g.few {
		counts[few.id] += int64(few.rows.Count())
	}
	if len(g.few) == 0 {
		for _, id := range g.ids {
			counts[id]++
		}
	}
}

type nullCounter struct{ counter }

func (c *nullCounter) add(g *grouping, v *vector.Vector) {
	if v.CountNulls() == 0 {
		return
	}
	counts := c.all()
	if len(g.few) == 1 {
		counts[g.few[0].id] += int64(v.CountNulls())
		return
	}
	for first := 0; first < len(v.Nulls); first += 64 {
		for rest := vector.FlagWord(v.Nulls[first:]); rest != 0; rest &= rest - 1 {
			counts[g.ids[first+bits.TrailingZeros64(rest)]]++
		}
	}
}
