package segment

import (
	"maps"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
)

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

// List gives the rows as a transaction takes them.
func (s RowSet) List() (list []LoadRows) {
	for _, load := range slices.Sorted(maps.Keys(s)) {
		s[load].RunOptimize()
		list = append(list, LoadRows{Load: load, Rows: s[load]})
	}
	return list
}
