package loader

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/format/xlsx"
)

// sheetReader reads a worksheet as delimited text, and adds what only the sheet
// knows: which columns hold text, and the row that each line is.
type sheetReader struct {
	reader
	sheet     *xlsx.Sheet
	headerRow int64 // 0 if there is none
}

func openWorkbook(ctx context.Context, l *load) (reader, error) {
	whole, err := l.input.whole()
	if err != nil {
		return nil, err
	}
	l.shared.Use(l.Budget.Spare, l.Scratch)
	leftOut := xlsx.LeftOut{Lines: l.Options.Layout.SkipRows.Value, Footer: l.Options.Layout.SkipFooter.Value}
	sheet, err := xlsx.Open(ctx, whole, whole.Size(), l.Options.Sheet, leftOut, &l.shared)
	if err != nil {
		return nil, err
	}
	// Numbers are spelled to agree with any that were typed as text, and never have to be guessed.
	l.Options.Values.MarkAssumed = l.Options.Values.DecimalMark == 0
	l.Options.Values.DecimalMark = cmp.Or(l.Options.Values.DecimalMark, l.Settled.DecimalMark(), '.')
	l.text = sheetText{ctx, &l.input, sheet, l.Options.Values.DecimalMark}
	layout := &l.Options.Layout
	layout.Delimiter, layout.Quote, layout.Escape, layout.Encoding = csv.Given[byte](','), csv.Given[byte]('"'), csv.Given[byte](0), nil
	r := &sheetReader{sheet: sheet}
	if r.reader, err = readDelimited(l, 0); err != nil {
		return nil, inRows(sheet, err)
	}
	if h := r.header(); h.named {
		r.headerRow = h.line
	}
	// A header is read even if it is among the last rows.
	if f := sheet.Uncalculated; f.Row > 0 && int64(f.Row) < r.headerRow+int64(max(1, layout.HeaderRows.Value)) {
		return nil, f.Refusal()
	}
	return r, nil
}

// inRows makes an error name the sheet's row.
func inRows(sheet *xlsx.Sheet, err error) error {
	if malformed, is := errors.AsType[*csv.Error](err); is {
		malformed.Line = sheet.Row(malformed.Line)
	}
	return err
}

type sheetText struct {
	ctx         context.Context
	file        *input
	sheet       *xlsx.Sheet
	decimalMark byte
}

func (t sheetText) open() io.Reader { return t.sheet.Text(t.ctx, t.decimalMark) }

func (t sheetText) await(context.Context, int64) (int64, error) { return t.sheet.TextBytes + 1, nil }

// identity includes the sheet, so that a workbook sent again for another one is no duplicate.
func (t sheetText) identity() (int64, [16]byte) {
	size, hash := t.file.identity()
	return size, xxh3.Hash128(append(hash[:], t.sheet.Name...)).Bytes()
}

func (r *sheetReader) header() header {
	h := r.reader.header()
	h.line = r.sheet.Row(h.line)
	return h
}

func (r *sheetReader) notes() []string { return append(r.reader.notes(), r.sheet.Notes...) }

func (r *sheetReader) next(spare block) (_ block, last bool, err error) {
	b := reuse[sheetBlock](spare)
	b.from = r
	b.block, last, err = r.reader.next(b.block)
	return b, last, inRows(r.sheet, err)
}

func (r *sheetReader) replay() (rereader, error) {
	again, err := r.reader.replay()
	return func(spare block, at csv.Extent) (_ block, err error) {
		b := reuse[sheetBlock](spare)
		b.from = r
		b.block, err = again(b.block, at)
		return b, err
	}, err
}

type sheetBlock struct {
	block
	from *sheetReader
}

func (b *sheetBlock) line(row, column int) int64 { return b.from.sheet.Row(b.block.line(row, column)) }

// hasStrings is false for a mixed column, whose text cells are mostly null words and numbers typed as text.
func (b *sheetBlock) hasStrings(column int) bool {
	return b.from.sheet.OnlyTextBelow(column, b.from.headerRow)
}

func (b *sheetBlock) nextPage(maxRows int) (int, error) {
	rows, err := b.block.nextPage(maxRows)
	return rows, inRows(b.from.sheet, err)
}

func (b *sheetBlock) column(column int, dst *vector.Vector) {
	b.block.column(column, dst)
	for row, span := range dst.Spans {
		if span.Len() == 0 {
			dst.SetNull(row)
		}
	}
}
