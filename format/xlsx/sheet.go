package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"sort"

	"example.com/tablefs/internal/limits"
)

// Sheet is the rectangle of a worksheet that holds values, from its first row down.
type Sheet struct {
	Name      string
	Notes     []string
	TextBytes int64 // an upper bound on the length of Text
	// Uncalculated is the first formula without a result in the footer.
	Uncalculated Formula

	*workbook
	part        *zip.File
	first, last int   // columns
	lastTyped   []int // for each column, the last row with a value that is not text
	breaks      []lineBreaks
}

// lineBreaks notes a cell of several lines.
type lineBreaks struct {
	row   int
	total int64 // in it and all cells before
}

// survey finds the width of the rows, and any fault in the sheet.
func (s *Sheet) survey(ctx context.Context, leftOut LeftOut) error {
	s.first, s.lastTyped = sheetColumns, make([]int, sheetColumns+1)
	cells, err := openCells(ctx, s.part)
	var valueBytes, breaks int64
	var found formulas
	for err == nil {
		var value []byte
		var kind cellKind
		if value, kind, err = s.nextCell(cells, '.'); err != nil {
			break
		}
		if found.add(&cells.cell, kind, int64(cells.row)+breaks <= int64(leftOut.Lines)); kind == empty {
			continue
		}
		s.first, s.last = min(s.first, cells.column), max(s.last, cells.column)
		if kind == typed {
			s.lastTyped[cells.column] = cells.row
		}
		if n := bytes.Count(value, []byte("\n")) + bytes.Count(value, []byte("\r")) - bytes.Count(value, []byte("\r\n")); n > 0 {
			breaks += int64(n)
			s.noteBreaks(cells.row, breaks)
		}
		valueBytes += int64(len(value) + bytes.Count(value, []byte(`"`)) + len(`""`))
		if s.TextBytes = valueBytes + int64(cells.row)*int64(s.last-s.first+1); s.TextBytes > limits.WorkbookBytes {
			return errTooLarge
		}
	}
	if errors.Is(err, io.EOF) {
		s.Uncalculated, err = found.inFooter(leftOut.Footer, cells.recalculate)
	}
	return damaged(err)
}

func (s *Sheet) noteBreaks(row int, total int64) {
	if n := len(s.breaks); n > 0 && s.breaks[n-1].row == row {
		s.breaks = s.breaks[:n-1]
	}
	s.breaks = append(s.breaks, lineBreaks{row, total})
}

// nextValue moves to the next cell that is not empty.
func (s *Sheet) nextValue(cells *cells, decimalMark byte) (value []byte, kind cellKind, err error) {
	for kind == empty && err == nil {
		value, kind, err = s.nextCell(cells, decimalMark)
	}
	return value, kind, err
}

func (s *Sheet) nextCell(cells *cells, decimalMark byte) ([]byte, cellKind, error) {
	if err := cells.next(); err != nil {
		return nil, empty, err
	}
	return s.value(&cells.cell, decimalMark)
}

// OnlyTextBelow reports whether a field of Text, counted from 0, holds no number, boolean or date below a row.
func (s *Sheet) OnlyTextBelow(field int, row int64) bool {
	return int64(s.lastTyped[s.first+field]) <= row
}

// Row returns the sheet's row for a line of Text.
func (s *Sheet) Row(line int64) int64 {
	passed := sort.Search(len(s.breaks), func(i int) bool { return int64(s.breaks[i].row)+s.breaks[i].total >= line })
	if passed > 0 {
		line -= s.breaks[passed-1].total
	}
	if passed < len(s.breaks) {
		line = min(line, int64(s.breaks[passed].row))
	}
	return line
}

// Text returns the sheet as comma-separated UTF-8, a record to each row, with
// dates in ISO 8601. Readers of one sheet must not be used at the same time.
func (s *Sheet) Text(ctx context.Context, decimalMark byte) io.Reader {
	cells, err := openCells(ctx, s.part)
	return &sheetText{Sheet: s, cells: cells, err: err, decimalMark: decimalMark, row: 1, column: s.first}
}

type sheetText struct {
	*Sheet
	cells       *cells
	decimalMark byte
	row, column int // that the text has reached
	filled      bool
	pending     bytes.Buffer
	err         error
}

func (t *sheetText) Read(dst []byte) (int, error) {
	for t.pending.Len() < len(dst) && t.err == nil {
		t.err = t.writeCell()
	}
	switch {
	case t.pending.Len() > 0:
		return t.pending.Read(dst)
	case errors.Is(t.err, io.EOF):
		return 0, io.EOF
	}
	return 0, damaged(t.err)
}

func (t *sheetText) writeCell() error {
	value, kind, err := t.nextValue(t.cells, t.decimalMark)
	if errors.Is(err, io.EOF) && t.filled {
		t.endRow()
	}
	if err != nil {
		return err
	}
	for t.row < t.cells.row {
		t.endRow()
	}
	t.moveTo(t.cells.column)
	if t.filled = true; kind == typed && !bytes.ContainsAny(value, ",\"\r\n") {
		t.pending.Write(value)
		return nil
	}
	t.pending.WriteByte('"')
	t.pending.Write(bytes.ReplaceAll(value, []byte(`"`), []byte(`""`)))
	return t.pending.WriteByte('"')
}

func (t *sheetText) moveTo(column int) {
	for ; t.column < column; t.column++ {
		t.pending.WriteByte(',')
	}
}

func (t *sheetText) endRow() {
	if t.filled {
		t.moveTo(t.last)
	}
	t.pending.WriteByte('\n')
	t.row, t.column, t.filled = t.row+1, t.first, false
}
