package segment

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/journal"
)

// hiding is the part of a logical state that bears on one segment, with the masks that follow from it.
type hiding struct {
	dead    *Set // loads
	deleted rowSets
	masks   []memory.Slot[index.Hidden] // by file
}

// MayHide is false if the snapshot shows every row of a segment. It reads nothing.
func (s *Snapshot) MayHide(segment *Segment) bool {
	if !segment.Compacted() {
		return !s.HasLoad(segment.Load) || s.Deleted(segment.Load) != nil
	}
	return s.state.live.AndCardinality(segment.loads) != segment.loads.GetCardinality() || len(s.state.deleted.within(segment.loads)) > 0
}

// hidingOf returns nil if all rows show. Snapshots that hide the same rows share the result.
func (s *Snapshot) hidingOf(segment *Segment) (*hiding, error) {
	if !segment.Compacted() && !s.MayHide(segment) {
		return nil, nil
	}
	if known, ok := s.hidings.Load(segment); ok {
		return known.(*hiding), nil
	}
	var h *hiding
	if s.MayHide(segment) {
		files, err := segment.Files()
		if err != nil {
			return nil, err
		}
		loads := segment.Loads()
		h = &hiding{roaring64.AndNot(loads, s.state.live), s.state.deleted.within(loads), make([]memory.Slot[index.Hidden], len(files))}
		if last := segment.hiding.Load(); last != nil && last.dead.Equals(h.dead) && last.deleted.equal(h.deleted) {
			h = last
		}
		segment.hiding.Store(h)
	}
	s.hidings.Store(segment, h)
	return h, nil
}

// Hidden returns the rows of a data file, numbered as in Files, that the snapshot
// does not show, or nil if it shows all. Masks are cached within the memory budget.
func (s *Snapshot) Hidden(segment *Segment, file int) (*index.Hidden, error) {
	h, err := s.hidingOf(segment)
	if h == nil {
		return nil, err
	}
	mask := h.masks[file].Get()
	if mask == nil {
		if mask, err = h.build(segment, file); err != nil {
			return nil, err
		}
		const overhead = 128
		mask = h.masks[file].Put(s.budget.Cache(), mask, overhead+8*int64(len(mask.Words)))
	}
	if mask.Count == 0 {
		return nil, nil
	}
	return mask, nil
}

func (h *hiding) build(segment *Segment, file int) (*index.Hidden, error) {
	files, err := segment.Files()
	if err != nil {
		return nil, err
	}
	mask := &index.Hidden{Words: make([]uint64, (files[file].Rows()+63)/64)}
	if !segment.Compacted() && h.dead.IsEmpty() {
		first := storedRows(files[:file])
		deleted := h.deleted.of(segment.Load).Iterator()
		for deleted.AdvanceIfNeeded(uint64(first)); deleted.HasNext() && deleted.PeekNext() < uint64(first+files[file].Rows()); {
			mask.Add(int64(deleted.Next()) - first)
		}
	} else if err := h.hideByOrigin(mask, segment, files[file], file); err != nil {
		return nil, err
	}
	if mask.Count == 0 {
		mask.Words = nil
	}
	return mask, nil
}

func (h *hiding) hideByOrigin(mask *index.Hidden, segment *Segment, file *format.File, position int) error {
	var load int64 // no load has id 0
	var dead bool
	var deleted *Set
	for blocklet := range file.Blocklets() {
		loads, ordinals, err := segment.Origins(position, blocklet)
		if err != nil {
			return err
		}
		for row := range loads {
			if loads[row] != load {
				load = loads[row]
				dead, deleted = h.dead.Contains(uint64(load)), h.deleted.of(uint64(load))
			}
			if dead || deleted != nil && deleted.Contains(uint64(ordinals[row])) {
				mask.Add(file.FirstRow(blocklet) + int64(row))
			}
		}
	}
	return nil
}

func storedRows(files []*format.File) (rows int64) {
	for _, file := range files {
		rows += file.Rows()
	}
	return rows
}

// Origins returns the identity of each row of a blocklet: its load, and its ordinal within that load.
func (s *Segment) Origins(file, blocklet int) (loads, ordinals []int64, err error) {
	files, err := s.Files()
	if err != nil {
		return nil, nil, err
	}
	f := files[file]
	if s.Compacted() {
		if loads, err = readOrigin(f, blocklet, types.LoadColumn); err == nil {
			ordinals, err = readOrigin(f, blocklet, types.RowColumn)
		}
		return loads, ordinals, err
	}
	first := storedRows(files[:file]) + f.FirstRow(blocklet)
	loads, ordinals = make([]int64, f.BlockletRows(blocklet)), make([]int64, f.BlockletRows(blocklet))
	for row := range loads {
		loads[row], ordinals[row] = int64(s.Load), first+int64(row)
	}
	return loads, ordinals, nil
}

func readOrigin(file *format.File, blocklet int, column types.Column) ([]int64, error) {
	if !file.Has(column.ID) {
		return nil, journal.Damaged(file.Name(), "it is compacted but has no column %s", column.Name)
	}
	chunk, err := file.Chunk(blocklet, column.ID)
	if err != nil {
		return nil, err
	}
	all := make([]int64, 0, file.BlockletRows(blocklet))
	var values vector.Vector
	var scratch format.Scratch
	for i := range file.Pages(blocklet) {
		page, err := chunk.Page(i, nil, &scratch)
		if err != nil {
			return nil, err
		}
		page.Read(&values, nil, &scratch)
		all = append(all, values.Ints[:values.Len()]...)
	}
	return all, nil
}
