package segment

import (
	"maps"
	"slices"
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

// List gives the rows as a transaction takes them.
func (s RowSet) List() (list []LoadRows) {
	for _, load := range slices.Sorted(maps.Keys(s)) {
		s[load].RunOptimize()
		list = append(list, LoadRows{Load: load, Rows: s[load]})
	}
	return list
}
