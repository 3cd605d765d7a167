package index

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/google/btree"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// bounds are a column's statistics in the column's present type.
type bounds struct {
	format.Stats
	unordered bool // some values were stored in a type with another order, so Min and Max say nothing
}

func boundsOf(s format.Stats, stored, wanted types.Type) bounds {
	s, ordered := s.As(stored, wanted)
	return bounds{s, !ordered}
}

func (b *bounds) merge(other *bounds) {
	b.Merge(&other.Stats)
	b.unordered = b.unordered || other.unordered
}

func (b *bounds) mayMatch(set *predicate.Set) bool { return b.unordered || MayMatch(set, &b.Stats) }

// rangeTree finds, among the key ranges of some segments or blocklets, those
// that meet a set. It walks down from the last range that starts at or below the
// set's top, and stops once no earlier range reaches the set's bottom. Where
// data arrives in rough order, that is a few steps however many ranges there are.
type rangeTree struct {
	ranges    *btree.BTreeG[*keyRange]
	unordered vector.Mask
	withNulls vector.Mask
}

type keyRange struct {
	min, max types.Value
	reach    types.Value // the greatest max of this range and all before it
	position int
}

func compareRanges(a, b *keyRange) int {
	return cmp.Or(types.Compare(a.min, b.min), cmp.Compare(a.position, b.position))
}

func newRangeTree(n int, boundsAt func(position int) (bounds, error)) (*rangeTree, error) {
	const degree = 16
	t := &rangeTree{
		ranges:    btree.NewG(degree, func(a, b *keyRange) bool { return compareRanges(a, b) < 0 }),
		unordered: none(n),
		withNulls: none(n),
	}
	var sorted []*keyRange
	for position := range n {
		b, err := boundsAt(position)
		if err != nil {
			return nil, err
		}
		if b.Nulls > 0 {
			t.withNulls.Add(position)
		}
		if b.unordered {
			t.unordered.Add(position)
		} else if b.HasValues() {
			sorted = append(sorted, &keyRange{b.Min, b.Max, b.Max, position})
		}
	}
	slices.SortFunc(sorted, compareRanges)
	for i, r := range sorted {
		if i > 0 && types.Compare(sorted[i-1].reach, r.reach) > 0 {
			r.reach = sorted[i-1].reach
		}
		t.ranges.ReplaceOrInsert(r)
	}
	return t, nil
}

// size estimates the tree's memory, allowing for text keys and for the nodes.
func (t *rangeTree) size() int64 {
	return int64(unsafe.Sizeof(*t)) + int64(t.ranges.Len()+4)*2*int64(unsafe.Sizeof(keyRange{}))
}

func (t *rangeTree) find(set predicate.Set) vector.Mask {
	found := slices.Clone(t.unordered)
	if set.Null {
		found.Or(t.withNulls)
	}
	if len(set.Ranges) == 0 {
		return found
	}
	// A range with no upper end has a null there, which sorts last.
	bottom, top := set.Ranges[0].Low, set.Ranges[len(set.Ranges)-1].High
	t.ranges.DescendLessOrEqual(&keyRange{min: top, position: len(found) * 64}, func(r *keyRange) bool {
		if set.Overlaps(r.min, r.max) {
			found.Add(r.position)
		}
		return types.Compare(r.reach, bottom) >= 0
	})
	return found
}
