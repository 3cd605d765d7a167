package segfile

import (
	"cmp"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// LoadFilter reports whether any load within some bounds is wanted. A nil one wants all.
type LoadFilter func(least, greatest uint64) bool

func (wanted LoadFilter) passes(loads *format.Stats) bool {
	return wanted == nil || wanted(uint64(loads.Min.Int), uint64(loads.Max.Int))
}

// EachOrigin visits the pages of a blocklet that may have a wanted load. It gives the place of a
// page's first row in its file, and each row's identity: its load, and its ordinal within that load.
func EachOrigin(files []*format.File, s *manifest.Segment, file, blocklet int, wanted LoadFilter, visit func(first int64, loads, ordinals []int64)) error {
	f := files[file]
	var loads, ordinals vector.Vector
	var stored format.RowReader
	if s.Compacted() {
		if !f.Has(types.LoadColumn.ID) || !f.Has(types.RowColumn.ID) {
			return journal.Damaged(f.Name(), "it is compacted but lacks %s or %s", types.LoadColumn.Name, types.RowColumn.Name)
		}
		if info, err := f.Info(blocklet, types.LoadColumn.ID); err != nil || !wanted.passes(&info.Stats) {
			return err
		}
		if err := stored.Open(f, blocklet, types.Schema{types.LoadColumn, types.RowColumn}); err != nil {
			return err
		}
	}
	for page := range f.Pages(blocklet) {
		first := f.FirstRow(blocklet) + int64(page*f.PageRows())
		switch {
		case !s.Compacted():
			loads.Fill(types.LoadColumn.Type, types.Value{Int: int64(s.Load)}, f.PageLen(blocklet, page))
			ordinals.Reset(types.RowColumn.Type, loads.Len())
			for row, start := 0, StoredRows(files[:file])+first; row < loads.Len(); row++ {
				ordinals.Ints[row] = start + int64(row)
			}
		case !wanted.passes(stored.PageStats(0, page)):
			continue
		default:
			if err := cmp.Or(stored.Read(&loads, 0, page, nil, types.LoadColumn.Type), stored.Read(&ordinals, 1, page, nil, types.RowColumn.Type)); err != nil {
				return err
			}
		}
		visit(first, loads.Ints, ordinals.Ints)
	}
	return nil
}
