package loader

import (
	stdcsv "encoding/csv"
	"io"
	"math"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// textCopier copies rows in the file's own encoding.
type textCopier struct {
	from   *csv.Excerpt
	to     io.Writer
	span   func(b block, row int) csv.Span
	footer csv.Span
}

func (r delimitedReader) excerpt(l *load, to io.Writer) (_ rowCopier, err error) {
	c := &textCopier{to: to, span: func(b block, row int) csv.Span { return b.(*delimitedBlock).scanner.Span(row) }}
	if l.Options.Layout.SkipFooter.Value > 0 { // without them, the same setting would skip mended rows
		last := l.blocklets[len(l.blocklets)-1]
		c.footer = csv.Span{Start: last.Offset + int64(last.Length), End: math.MaxInt64}
	}
	c.from, err = r.Excerpt(to)
	return c, err
}

func (r jsonReader) excerpt(l *load, to io.Writer) (_ rowCopier, err error) {
	c := &textCopier{to: to, span: func(b block, row int) csv.Span { return b.(*jsonBlock).scanner.Span(row) }}
	c.from, err = csv.OpenExcerpt(to, r.text.open(), l.Options.Layout.Encoding, r.Text.Decoded())
	return c, err
}

func (c *textCopier) copy(s *sievedBlock, bad badRecord) error {
	if bad.malformed != nil {
		return c.from.Copy(c.to, bad.malformed.Record)
	}
	return c.from.Copy(c.to, c.span(s.block, bad.row))
}

func (c *textCopier) finish() error { return c.from.Copy(c.to, c.footer) }

// cellCopier writes the rows of a file that is not text as CSV.
type cellCopier struct {
	to      *stdcsv.Writer
	columns []vector.Vector
	block   csv.Extent // with seen, identifies the page that columns holds
	seen    int
	cells   []string
}

func newCellCopier(l *load, to io.Writer) (*cellCopier, error) {
	c := &cellCopier{to: stdcsv.NewWriter(to), columns: make([]vector.Vector, len(l.columns)), seen: -1}
	c.cells = types.Schema(l.columns).Names()
	return c, c.to.Write(c.cells)
}

func (c *cellCopier) copy(s *sievedBlock, bad badRecord) error {
	if bad.malformed != nil {
		return bad.malformed // it has no cells to write, and must not be lost
	}
	if block := s.extent(); block != c.block || s.seen != c.seen {
		c.block, c.seen = block, s.seen
		for i := range c.columns {
			s.block.column(i, &s.work.values)
			printCells(&c.columns[i], &s.work.values)
			for _, cell := range flawsOf(s.block, i) {
				c.columns[i].Set(cell.row, types.Value{Text: cell.text})
			}
		}
	}
	for i := range c.columns {
		c.cells[i] = string(c.columns[i].Bytes(bad.row))
	}
	return c.to.Write(c.cells)
}

func (c *cellCopier) finish() error {
	c.to.Flush()
	return c.to.Error()
}
