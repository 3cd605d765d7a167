package format

import (
	"bytes"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// HasValuesOf is Has for a column that may have a default.
func (f *File) HasValuesOf(column types.Column) bool { return column.HasDefault || f.Has(column.ID) }

// TotalsOf is Totals for a column that may have a default.
func (f *File) TotalsOf(column types.Column) ([]ChunkInfo, error) {
	holder, err := f.holderOf(column)
	if err != nil {
		return nil, err
	}
	return holder.Totals(column.ID)
}

type defaultKey struct {
	id    types.ColumnID
	typ   types.Type
	value string
}

type defaultFile struct{ file *File } // nil if the file was written with the column

// holderOf returns the file that has a column's chunks. If f was written without a
// column that has a default, that is a file in memory with the same blocklets and
// pages, so that statistics, widths and filters need no case of their own.
func (f *File) holderOf(column types.Column) (*File, error) {
	if !column.HasDefault || f.Has(column.ID) {
		return f, nil
	}
	found, err := Derived(f, defaultKey{column.ID, column.Type, column.Default}, func() (*defaultFile, int64, error) {
		const overhead = 512
		// Chunks of nulls are not stored either, so only the schema tells the two apart.
		written, err := f.Schema()
		if err != nil || written.Find(column.ID) >= 0 {
			return &defaultFile{}, overhead, err
		}
		file, err := f.filledWithDefault(column)
		if err != nil {
			return nil, 0, err
		}
		return &defaultFile{file}, overhead + file.Size(), nil
	})
	if err != nil || found.file == nil {
		return f, err
	}
	return found.file, nil
}

func (f *File) filledWithDefault(column types.Column) (*File, error) {
	value, err := column.DefaultValue()
	if err != nil {
		return nil, err
	}
	var (
		data    bytes.Buffer
		encoder ChunkEncoder
		page    vector.Vector
		chunk   Chunk
	)
	options := Options{PageRows: f.pageRows}
	w := NewWriter(&data, options)
	for blocklet := range f.Blocklets() {
		rows := f.BlockletRows(blocklet)
		if int64(rows) != chunk.Rows {
			encoder.Reset(column.ID, column.Type, options)
			for _, n := range f.pageLens(blocklet) {
				page.Fill(column.Type, value, n)
				encoder.AppendPage(&page)
			}
			chunk = encoder.Finish()
		}
		if err := w.WriteBlocklet(rows, []Chunk{chunk}); err != nil {
			return nil, err
		}
	}
	footer, err := w.Close(types.Schema{column})
	if err != nil {
		return nil, err
	}
	return Open(f.name, bytes.NewReader(data.Bytes()), slices.Clone(footer), f.cache)
}
