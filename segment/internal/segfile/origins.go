package segfile

import (
	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

func StoredRows(files []*format.File) (rows int64) {
	for _, file := range files {
		rows += file.Rows()
	}
	return rows
}

// Origins returns the identity of each row of a blocklet: its load, and its ordinal within that load.
func Origins(dir *dirs.Table, s *manifest.Segment, file, blocklet int) (loads, ordinals []int64, err error) {
	files, err := Files(dir, s)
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
	first := StoredRows(files[:file]) + f.FirstRow(blocklet)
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
