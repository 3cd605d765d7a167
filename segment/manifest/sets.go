package manifest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/segment/internal/codec"
)

// Set holds load ids, or the ordinals of rows within one load. A Set that this
// package returns is shared, and must not be modified.
type Set = roaring64.Bitmap

// LoadRows is some rows of one load.
type LoadRows struct {
	Load uint64
	Rows *Set
}

// Packed stores ranges of consecutive numbers as their ends.
func Packed(s *Set) *Set {
	s.RunOptimize()
	return s
}

func count(s *Set) int64 {
	if s == nil {
		return 0
	}
	return int64(s.GetCardinality())
}

// RowSets is sorted by load, has no empty set, and never changes.
type RowSets []LoadRows

func (r *RowSets) code(c *codec.Coder) {
	codec.List(c, (*[]LoadRows)(r), func(l *LoadRows, c *codec.Coder) {
		codec.Number(c, &l.Load)
		c.Set(&l.Rows)
	})
}

func (r RowSets) search(load uint64) (int, bool) {
	return slices.BinarySearchFunc(r, load, func(l LoadRows, id uint64) int { return cmp.Compare(l.Load, id) })
}

func (r RowSets) Of(load uint64) *Set {
	if i, found := r.search(load); found {
		return r[i].Rows
	}
	return nil
}

// Has reports whether a row is in the sets.
func (r RowSets) Has(load, ordinal uint64) bool {
	rows := r.Of(load)
	return rows != nil && rows.Contains(ordinal)
}

// AnyBetween reports whether there is a set for a load within some bounds.
func (r RowSets) AnyBetween(least, greatest uint64) bool {
	i, _ := r.search(least)
	return i < len(r) && r[i].Load <= greatest
}

// Within returns the sets of some loads.
func (r RowSets) Within(loads *Set) (found RowSets) {
	if len(r) == 0 || loads.IsEmpty() {
		return nil
	}
	first, _ := r.search(loads.Minimum())
	last := loads.Maximum()
	for _, l := range r[first:] {
		if l.Load > last {
			break
		}
		if loads.Contains(l.Load) {
			found = append(found, l)
		}
	}
	return found
}

// plus returns the union. The other sets may be in any order, and repeat a load.
func (r RowSets) plus(other []LoadRows) RowSets {
	if len(other) > 0 {
		r = slices.Clone(r)
	}
	for _, l := range other {
		switch i, found := r.search(l.Load); {
		case count(l.Rows) == 0:
		case found:
			r[i].Rows = Packed(roaring64.Or(r[i].Rows, l.Rows))
		default:
			r = slices.Insert(r, i, LoadRows{l.Load, Packed(l.Rows.Clone())})
		}
	}
	return r
}

func (r RowSets) minus(other RowSets) RowSets {
	if len(other) == 0 {
		return r
	}
	r = slices.Clone(r)
	for _, l := range other {
		switch i, found := r.search(l.Load); {
		case !found:
		case r[i].Rows == l.Rows:
			r[i].Rows = new(Set)
		default:
			r[i].Rows = Packed(roaring64.AndNot(r[i].Rows, l.Rows))
		}
	}
	return slices.DeleteFunc(r, func(l LoadRows) bool { return l.Rows.IsEmpty() })
}

func (r RowSets) Count() (rows int64) {
	for _, l := range r {
		rows += count(l.Rows)
	}
	return rows
}

func sameSet(a, b *Set) bool { return a == b || a != nil && b != nil && a.Equals(b) }

// RowSet gathers rows by their identity: for each load, its ordinals.
type RowSet map[uint64]*Set

// Add puts a row in the set.
func (s RowSet) Add(load, ordinal uint64) {
	if s[load] == nil {
		s[load] = new(Set)
	}
	s[load].Add(ordinal)
}

// AddAll is Add for each pair of two columns. It is fastest where neighbours share a load.
func (s RowSet) AddAll(loads, ordinals []int64) {
	for len(loads) > 0 {
		load, n := uint64(loads[0]), 1
		for n < len(loads) && loads[n] == loads[0] {
			n++
		}
		s.Add(load, uint64(ordinals[0]))
		s[load].AddMany(unsafecast.Slice[uint64](ordinals[1:n]))
		loads, ordinals = loads[n:], ordinals[n:]
	}
}

func (s RowSet) addSets(sets RowSets) {
	for _, l := range sets {
		if s[l.Load] == nil {
			s[l.Load] = new(Set)
		}
		s[l.Load].Or(l.Rows)
	}
}

// List gives the rows as a transaction takes them.
func (s RowSet) List() (list []LoadRows) {
	for _, load := range slices.Sorted(maps.Keys(s)) {
		s[load].RunOptimize()
		list = append(list, LoadRows{Load: load, Rows: s[load]})
	}
	return list
}
