package format

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// RowReader decodes whole blocklets a page at a time, for work that copies rows
// and does not search them. The zero value is ready, and keeps its buffers.
type RowReader struct {
	file     *File
	blocklet int
	chunks   []*ChunkReader
	pages    vector.Mask // all of them, so that one read fetches a chunk
	stored   vector.Vector
	scratch  Scratch
}

// Open starts on some columns of a blocklet.
func (r *RowReader) Open(file *File, blocklet int, columns types.Schema) (err error) {
	r.file, r.blocklet, r.chunks = file, blocklet, vector.Resize(r.chunks, len(columns))
	r.pages = vector.Zeroed(r.pages, vector.MaskWords(file.Pages(blocklet)))
	r.pages.AddRange(0, file.Pages(blocklet))
	for i, column := range columns {
		if r.chunks[i], err = file.ChunkOf(blocklet, column); err != nil {
			return err
		}
	}
	return nil
}

// PageStats describes a page of one of those columns.
func (r *RowReader) PageStats(column, page int) *Stats { return r.chunks[column].PageStats(page) }

// Read gives some rows of a page of one of those columns, or with nil all of them, as a type.
func (r *RowReader) Read(to *vector.Vector, column, page int, rows []uint32, wanted types.Type) error {
	chunk := r.chunks[column]
	if !chunk.HasValues() {
		count := len(rows)
		if rows == nil {
			count = r.file.PageLen(r.blocklet, page)
		}
		to.Fill(wanted, types.NullValue, count)
		return nil
	}
	decoded, err := chunk.Page(page, r.pages, &r.scratch)
	if err != nil {
		return err
	}
	if chunk.Type.StoredAs(wanted) {
		decoded.Read(to, rows, &r.scratch)
		to.Type = wanted
		return nil
	}
	decoded.Read(&r.stored, rows, &r.scratch)
	return to.Cast(&r.stored, wanted)
}
