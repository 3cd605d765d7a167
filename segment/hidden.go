package segment

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/index"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/manifest"
)

// MayHide is false if the snapshot shows every row of a segment. It reads nothing.
func (s *Snapshot) MayHide(segment *manifest.Segment) bool {
	if !segment.Compacted() {
		return !s.HasLoad(segment.Load) || s.Deleted(segment.Load) != nil
	}
	return s.state.Live.AndCardinality(segment.CompactedLoads) != segment.CompactedLoads.GetCardinality() || s.state.Deleted.AnyIn(segment.CompactedLoads)
}

// hidingOf returns nil if all rows show.
func (s *Snapshot) hidingOf(segment *manifest.Segment) (*manifest.Hiding, error) {
	if !segment.Compacted() && !s.MayHide(segment) {
		return nil, nil
	}
	if known, ok := s.hidings.Load(segment); ok {
		return known.(*manifest.Hiding), nil
	}
	var h *manifest.Hiding
	if s.MayHide(segment) {
		files, err := s.Files(segment)
		if err != nil {
			return nil, err
		}
		loads := segment.Loads()
		h = &manifest.Hiding{Dead: roaring64.AndNot(loads, s.state.Live), Deleted: s.state.Deleted.Around(loads), Masks: make([]memory.Slot[index.Hidden], len(files))}
		if err := s.carryMasks(segment.Hiding.Load(), h, segment); err != nil {
			return nil, err
		}
		segment.Hiding.Store(h)
	}
	s.hidings.Store(segment, h)
	return h, nil
}

// carryMasks starts from the masks of the last snapshot that read a segment, if that hid nothing
// which shows now. So a deletion costs the next reader the same however many came before it.
func (s *Snapshot) carryMasks(last, h *manifest.Hiding, segment *manifest.Segment) error {
	holds := segment.Loads().Contains
	if last == nil || !last.Dead.Equals(h.Dead) {
		return nil
	}
	more := h.Deleted.Beyond(last.Deleted, holds)
	if len(last.Deleted.Beyond(h.Deleted, holds)) > 0 {
		return nil
	} else if len(more) == 0 {
		h.Masks = last.Masks
		return nil
	}
	for file := range h.Masks {
		earlier := last.Masks[file].Get()
		if earlier == nil {
			continue
		}
		mask := &index.Hidden{Words: slices.Clone(earlier.Words), Count: earlier.Count}
		if err := s.hideRows(mask, segment, file, more); err != nil {
			return err
		}
		last.Masks[file].Drop(s.Budget().Cache())
		s.keepMask(h, file, mask)
	}
	return nil
}

func (s *Snapshot) keepMask(h *manifest.Hiding, file int, mask *index.Hidden) *index.Hidden {
	const overhead = 128
	if mask.Count == 0 {
		mask.Words = nil
	}
	return h.Masks[file].Put(s.Budget().Cache(), mask, overhead+8*int64(len(mask.Words)))
}

// Hidden returns the rows of a data file, numbered as in Files, that the snapshot
// does not show, or nil if it shows all. Masks are cached within the memory budget.
func (s *Snapshot) Hidden(segment *manifest.Segment, file int) (*index.Hidden, error) {
	h, err := s.hidingOf(segment)
	if h == nil {
		return nil, err
	}
	mask := h.Masks[file].Get()
	if mask == nil {
		if mask, err = s.buildMask(h, segment, file); err != nil {
			return nil, err
		}
		mask = s.keepMask(h, file, mask)
	}
	if mask.Count == 0 {
		return nil, nil
	}
	return mask, nil
}

func (s *Snapshot) buildMask(h *manifest.Hiding, segment *manifest.Segment, file int) (*index.Hidden, error) {
	mask := new(index.Hidden)
	if !segment.Compacted() && h.Dead.IsEmpty() {
		return mask, s.hideRows(mask, segment, file, h.Deleted.Within(segment.Loads()))
	}
	deleted, noneDead := h.Deleted.Finder(), h.Dead.IsEmpty()
	return mask, s.hideByOrigin(mask, segment, file, nil, func(load, ordinal uint64) bool {
		return deleted.Has(load, ordinal) || !noneDead && h.Dead.Contains(load)
	})
}

// hideRows adds to a mask those of some rows that lie in its file.
func (s *Snapshot) hideRows(mask *index.Hidden, segment *manifest.Segment, file int, rows manifest.RowSets) error {
	if segment.Compacted() {
		least, greatest := rows[0].Load, rows[len(rows)-1].Load
		return s.hideByOrigin(mask, segment, file, rows.AnyBetween, func(load, ordinal uint64) bool {
			return least <= load && load <= greatest && rows.Has(load, ordinal)
		})
	}
	files, err := s.Files(segment)
	if err != nil {
		return err
	}
	first, deleted := segfile.StoredRows(files[:file]), rows[0].Rows.Iterator()
	mask.Cover(files[file].Rows())
	for deleted.AdvanceIfNeeded(uint64(first)); deleted.HasNext() && deleted.PeekNext() < uint64(first+files[file].Rows()); {
		mask.Add(int64(deleted.Next()) - first)
	}
	return nil
}

func (s *Snapshot) hideByOrigin(mask *index.Hidden, segment *manifest.Segment, file int, wanted segfile.LoadFilter, hides func(load, ordinal uint64) bool) error {
	files, err := s.Files(segment)
	if err != nil {
		return err
	}
	mask.Cover(files[file].Rows())
	for blocklet := range files[file].Blocklets() {
		err := segfile.EachOrigin(files, segment, file, blocklet, wanted, func(first int64, loads, ordinals []int64) {
			for row, load := range loads {
				if hides(uint64(load), uint64(ordinals[row])) {
					mask.Add(first + int64(row))
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
