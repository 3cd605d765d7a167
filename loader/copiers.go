package loader

import (
	stdcsv "encoding/csv"
	"io"
	"math"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// delimitedCopier copies rows in the file's own encoding.
type delimitedCopier struct {
	from   *csv.Excerpt
	to     io.Writer
	footer csv.Span
}

func (r delimitedReader) excerpt(l *load, to io.Writer) (_ rowCopier, err error) {
	c := &delimitedCopier{to: to}
	if l.Options.Layout.SkipFooter.Value > 0 { // without them, the same setting would skip mended rows
		last := l.blocklets[len(l.blocklets)-1]
		c.footer = csv.Span{Start: last.Offset + int64(last.Length), End: math.MaxInt64}
	}
	c.from, err = r.Excerpt(to)
	return c, err
}

func (c *delimitedCopier) copy(s *sievedBlock, bad badRecord) error {
	if bad.malformed != nil {
		return c.from.Copy(c.to, bad.malformed.Record)
	}
	return c.from.Copy(c.to, s.block.(*delimitedBlock).scanner.Span(bad.row))
}

func (c *delimitedCopier) finish() error { return c.from.Copy(c.to, c.footer) }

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
