package manifest

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Shown is the rows that a range of versions needs. No later version can need
// other rows of the same loads, provided that the range starts at the floor.
type Shown struct {
	Loads   *Set      // live in any of the versions
	Deleted Deletions // in all of them

	since, version uint64
}

// Shown covers the versions from one up to the latest.
func (h History) Shown(since uint64) (*Shown, error) {
	s := &Shown{Loads: h.State.Live.Clone(), since: since, version: h.State.Version}
	lately := RowSet{}
	err := h.WalkVersions(since, func(e *Entry) {
		if e.Edit != nil {
			s.Loads.Or(e.Edit.Removed)
			lately.addSets(e.Edit.Deleted)
		}
	})
	s.Deleted = h.State.Deleted.edited(lately.List(), nil)
	return s, err
}

// ShownIn is Shown that is right only for some segments. If the floor has
// passed none of their loads, each is shown whole, and no history is read.
func (h History) ShownIn(segments []*Segment, since uint64) (*Shown, error) {
	if slices.ContainsFunc(segments, func(s *Segment) bool { return s.Version < since }) {
		return h.Shown(since)
	}
	s := &Shown{Loads: new(Set), since: since, version: h.State.Version}
	for _, segment := range segments {
		s.Loads.Or(segment.Loads())
	}
	return s, nil
}

// Needs reports whether any of the versions has a load of the segment.
func (s *Shown) Needs(segment *Segment) bool { return segment.HoldsAny(s.Loads) }

// RowsIn counts the rows of a segment that must be kept.
func (s *Shown) RowsIn(h History, segment *Segment) (int64, error) {
	loads := roaring64.And(segment.Loads(), s.Loads)
	if loads.Equals(segment.Loads()) && !s.Deleted.AnyIn(loads) {
		return segment.Rows, nil
	}
	return s.rowsOf(h, loads)
}

// rowsOf counts the rows to keep of some of its loads.
func (s *Shown) rowsOf(h History, loads *Set) (int64, error) {
	rows, err := h.LoadedRows(loads)
	return rows - s.Deleted.CountIn(loads), err
}
