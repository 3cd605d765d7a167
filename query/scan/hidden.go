package scan

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
)

// hidden returns the mask of a blocklet's file, or nil if every row of the blocklet shows.
func (s *source) hidden(b index.Blocklet) (*index.Hidden, error) {
	mask, err := s.Hidden(index.File{Segment: b.Segment, Position: b.Position, File: b.File})
	if first := b.File.FirstRow(b.Number); err != nil || mask.CountIn(first, first+int64(b.File.BlockletRows(b.Number))) == 0 {
		return nil, err
	}
	return mask, nil
}

// dropHidden runs before any filter, so that a hidden row cannot even fail one.
func (c *Cursor) dropHidden(found *candidates) error {
	p := c.part
	mask, err := c.run.plan.source.hidden(p.Blocklet)
	if mask == nil {
		return err
	}
	hidden := index.Kept{Rows: mask.Words}
	c.matches = vector.Resize(c.matches, found.pageWords)
	for page := range each(found.pages) {
		first := int(p.File.FirstRow(p.Number)) + page*p.File.PageRows()
		for i := range c.matches {
			c.matches[i] = ^hidden.Word(first + 64*i)
		}
		found.keep(page, c.matches)
	}
	return nil
}

// fillOrdinals numbers some rows of a segment that holds one whole load, in which position is ordinal.
func (c *Cursor) fillOrdinals(dst *vector.Vector, rows PageRows, listed []uint32) error {
	p := c.part
	files, err := c.run.plan.source.index.Files(p.Segment)
	if err != nil {
		return err
	}
	first := p.File.FirstRow(p.Number) + int64(rows.Page*p.File.PageRows())
	for _, earlier := range files[:p.Position] {
		first += earlier.Rows()
	}
	dst.Reset(types.RowColumn.Type, rows.Count)
	for i := range dst.Ints {
		if dst.Ints[i] = first + int64(i); listed != nil {
			dst.Ints[i] = first + int64(listed[i])
		}
	}
	return nil
}
