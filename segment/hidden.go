package segment

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/format"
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
	return s.state.Live.AndCardinality(segment.CompactedLoads) != segment.CompactedLoads.GetCardinality() || len(s.state.Deleted.Within(segment.CompactedLoads)) > 0
}

// hidingOf returns nil if all rows show. Snapshots that hide the same rows share the result.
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
		h = &manifest.Hiding{Dead: roaring64.AndNot(loads, s.state.Live), Deleted: s.state.Deleted.Within(loads), Masks: make([]memory.Slot[index.Hidden], len(files))}
		if last := segment.Hiding.Load(); last != nil && last.Dead.Equals(h.Dead) && last.Deleted.Equal(h.Deleted) {
			h = last
		}
		segment.Hiding.Store(h)
	}
	s.hidings.Store(segment, h)
	return h, nil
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
		const overhead = 128
		mask = h.Masks[file].Put(s.Budget().Cache(), mask, overhead+8*int64(len(mask.Words)))
	}
	if mask.Count == 0 {
		return nil, nil
	}
	return mask, nil
}

func (s *Snapshot) buildMask(h *manifest.Hiding, segment *manifest.Segment, file int) (*index.Hidden, error) {
	files, err := s.Files(segment)
	if err != nil {
		return nil, err
	}
	mask := &index.Hidden{Words: make([]uint64, (files[file].Rows()+63)/64)}
	if !segment.Compacted() && h.Dead.IsEmpty() {
		first := segfile.StoredRows(files[:file])
		deleted := h.Deleted.Of(segment.Load).Iterator()
		for deleted.AdvanceIfNeeded(uint64(first)); deleted.HasNext() && deleted.PeekNext() < uint64(first+files[file].Rows()); {
			mask.Add(int64(deleted.Next()) - first)
		}
	} else if err := s.hideByOrigin(h, mask, segment, files[file], file); err != nil {
		return nil, err
	}
	if mask.Count == 0 {
		mask.Words = nil
	}
	return mask, nil
}

func (s *Snapshot) hideByOrigin(h *manifest.Hiding, mask *index.Hidden, segment *manifest.Segment, file *format.File, position int) error {
	var load int64 // no load has id 0
	var dead bool
	var deleted *manifest.Set
	for blocklet := range file.Blocklets() {
		loads, ordinals, err := s.Origins(segment, position, blocklet)
		if err != nil {
			return err
		}
		for row := range loads {
			if loads[row] != load {
				load = loads[row]
				dead, deleted = h.Dead.Contains(uint64(load)), h.Deleted.Of(uint64(load))
			}
			if dead || deleted != nil && deleted.Contains(uint64(ordinals[row])) {
				mask.Add(file.FirstRow(blocklet) + int64(row))
			}
		}
	}
	return nil
}
