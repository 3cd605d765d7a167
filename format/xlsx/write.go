package xlsx

import (
	"archive/zip"
	"fmt"
	"io"

	"example.com/tablefs/format/deflate"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// What a spreadsheet can hold.
const (
	sheetRows      = 1 << 20
	sheetColumns   = 1 << 14
	cellCharacters = 1<<15 - 1
)

// Writer writes a workbook of one sheet. Its cells hold their own text and name
// no position, so groups of rows are encoded and compressed side by side.
type Writer struct {
	schema  types.Schema
	archive *zip.Writer
	entry   *zip.FileHeader
	sheet   deflate.Stream
	rows    int
}

// NewWriter starts a workbook, whose first row has the names of the columns if header is set.
func NewWriter(out io.Writer, schema types.Schema, header bool) (w *Writer, err error) {
	if len(schema) > sheetColumns {
		return nil, fault.TooLarge.Errorf("a sheet holds %d columns, and the result has %d; select fewer, or use out.csv", sheetColumns, len(schema))
	}
	w = &Writer{schema: schema, archive: zip.NewWriter(out)}
	for _, part := range fixedParts() {
		file, err := w.archive.CreateHeader(entryHeader(part.name))
		if err == nil {
			_, err = io.WriteString(file, declaration+part.content)
		}
		if err != nil {
			return nil, err
		}
	}
	const sizesFollow = 1 << 3
	w.entry = entryHeader("xl/worksheets/sheet1.xml")
	w.entry.Flags = sizesFollow
	if w.sheet.Out, err = w.archive.CreateRaw(w.entry); err != nil {
		return nil, err
	}
	start := sheetStart(schema)
	if header && len(schema) > 0 {
		start, w.rows = append(start, "<row>"...), 1
		for _, column := range schema {
			start = appendTextCell(start, []byte(column.Name))
		}
		start = append(start, "</row>"...)
	}
	return w, w.sheet.AddText(start)
}

// entryHeader has a fixed date, so that the same rows give the same bytes.
func entryHeader(name string) *zip.FileHeader {
	const version, firstDay = 20, 1<<5 | 1
	return &zip.FileHeader{Name: name, Method: zip.Deflate, CreatorVersion: version, ReaderVersion: version, ModifiedDate: firstDay} //nolint:staticcheck // CreateRaw ignores Modified
}

// Close ends the file, after the last group.
func (w *Writer) Close() error {
	if err := w.sheet.AddText([]byte("</sheetData></worksheet>")); err != nil {
		return err
	}
	if err := w.sheet.Close(); err != nil {
		return err
	}
	w.entry.CRC32, w.entry.CompressedSize64, w.entry.UncompressedSize64 = w.sheet.CRC, uint64(w.sheet.Compressed), uint64(w.sheet.Size)
	w.entry.CompressedSize, w.entry.UncompressedSize = uint32(w.sheet.Compressed), uint32(w.sheet.Size) //nolint:staticcheck // archive/zip writes these
	return w.archive.Close()
}

// Encoder makes one group of rows after another.
type Encoder struct {
	writer *Writer
	cells  []render.Cells
	texts  []*vector.Vector
	xml    []byte
	part   deflate.Part
	rows   int
}

// NewEncoder returns an encoder for one goroutine.
func (w *Writer) NewEncoder() *Encoder {
	return &Encoder{writer: w, cells: make([]render.Cells, len(w.schema)), texts: make([]*vector.Vector, len(w.schema))}
}

// Append adds rows to the group.
func (e *Encoder) Append(batch *vector.Batch) (err error) {
	const heldBytes = 64 << 10
	for i, v := range batch.Columns {
		e.texts[i] = e.cells[i].Text(v)
	}
	for row := range batch.Rows {
		e.xml = append(e.xml, "<row>"...)
		for i, v := range batch.Columns {
			if v.IsNull(row) {
				e.xml = append(e.xml, "<c/>"...)
			} else if e.xml, err = appendCell(e.xml, v, row, e.texts[i].Bytes(row)); err != nil {
				return fmt.Errorf("column %q: %w", e.writer.schema[i].Name, err)
			}
		}
		if e.xml = append(e.xml, "</row>"...); len(e.xml) >= heldBytes || row+1 == batch.Rows {
			if _, err := e.part.Write(e.xml); err != nil {
				return err
			}
			e.xml = e.xml[:0]
		}
	}
	e.rows += batch.Rows
	return nil
}

// Seal ends the group.
func (e *Encoder) Seal() error { return e.part.Seal() }

// Flush writes the group to the file.
func (e *Encoder) Flush() error {
	const roomForEnd = 1 << 20
	w := e.writer
	if w.rows, e.rows = w.rows+e.rows, 0; w.rows > sheetRows {
		return fault.TooLarge.Errorf("a sheet holds %d rows, counting the header, and the result has more; add a filter or limit:%d, or use out.csv", sheetRows, sheetRows-1)
	}
	if err := w.sheet.Add(&e.part); err != nil || w.sheet.Size < limits.WorkbookBytes-roomForEnd {
		return err
	}
	return fault.TooLarge.Errorf("the sheet would pass %d GiB once unzipped; select fewer rows or columns, or use out.csv", limits.WorkbookBytes>>30)
}
