package manifest

// Shown is the rows that a range of versions needs. No later version can need
// other rows of the same loads, provided that the range starts at the floor.
type Shown struct {
	Loads *Set // live in any of the versions

	Deleted        rowSets
	since, version uint64
}

// Gone returns the ordinals of a load that are deleted in all of the versions, or nil.
func (s *Shown) Gone(load uint64) *Set { return s.Deleted.Of(load) }

// Has reports whether a row must be kept.
func (s *Shown) Has(load, ordinal uint64) bool {
	gone := s.Gone(load)
	return s.Loads.Contains(load) && (gone == nil || !gone.Contains(ordinal))
}

// Needs reports whether any of the versions has a load of the segment.
func (s *Shown) Needs(segment *Segment) bool { return segment.HoldsAny(s.Loads) }

// rowsOf counts the rows to keep of some of its loads.
func (s *Shown) rowsOf(h History, loads *Set) (int64, error) {
	rows, err := h.LoadedRows(loads)
	return rows - s.Deleted.Within(loads).Count(), err
}
