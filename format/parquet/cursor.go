package parquet

import (
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// mostKept bounds the buffers that outlive a slice, since they are not in the next one's estimate.
const mostKept = 8 << 20

// leafCursor decodes one leaf of a slice. It keeps its buffers from slice to slice.
type leafCursor struct {
	column *leaf
	pages  []*page // still to come
	skip   int

	page *page
	left int // rows in the page
	body
	buffers

	batch  batch
	piece  vector.Vector // the rows that one page gives
	joined []byte

	levels, repetitions []int64 // of the last piece; a flat column may leave them out
}

func (c *leafCursor) reset(s *columnSlice) {
	if cap(c.stored)+cap(c.buffers.plain)+cap(c.expanded)+cap(c.joined) > mostKept {
		*c = leafCursor{}
	}
	c.pages, c.skip, c.left = s.pages, s.skip, 0
	c.column = c.pages[0].column
}

// next returns the next n entries, and those that are null because the leaf's type cannot hold them.
func (c *leafCursor) next(n int) (*vector.Vector, []BadValue, error) {
	b := &c.batch
	if err := c.readStored(&b.stored, n); err != nil {
		return nil, nil, err
	}
	if d := b.stored.Dictionary; d != nil && len(d.Data)*n > vector.BatchBytes && !c.column.nested && b.stored.TextBytes(0, n) > limits.RowText.Bytes() {
		return nil, nil, errLongText()
	}
	b.typ, b.bad = c.column.Type, b.bad[:0]
	b.ascii = b.stored.Dictionary != nil && c.page.dictionary.ascii
	b.rounds = c.page.file.RoundTimestamps
	values := c.column.meaning(b)
	return values, b.bad, nil
}

func (c *leafCursor) readStored(dst *vector.Vector, n int) error {
	if err := c.turnPage(); err != nil {
		return err
	}
	if n <= c.left {
		return c.readRows(dst, n)
	}
	dst.Reset(c.column.physicalType(), 0)
	dst.Codes, c.joined = dst.Codes[:0], c.joined[:0]
	for dst.Len() < n {
		if err := c.turnPage(); err != nil {
			return err
		}
		if err := c.readRows(&c.piece, min(n-dst.Len(), c.left)); err != nil {
			return err
		}
		if err := c.join(dst, &c.piece); err != nil {
			return err
		}
	}
	return nil
}

// join appends a piece. Text is copied, since the next page takes its buffer, unless it all is in one dictionary.
func (c *leafCursor) join(dst, piece *vector.Vector) error {
	before := dst.Len()
	if len(piece.Nulls) > 0 || len(dst.Nulls) > 0 {
		dst.Nulls = append(append(dst.Nulls, make([]bool, before-len(dst.Nulls))...), piece.Nulls...)
		dst.Nulls = append(dst.Nulls, make([]bool, piece.Len()-len(piece.Nulls))...)
	}
	dst.Ints, dst.Spans = append(dst.Ints, piece.Ints...), append(dst.Spans, piece.Spans...)
	switch {
	case !c.column.inBytes():
		return nil
	case piece.Dictionary != nil && (before == 0 || dst.Dictionary == piece.Dictionary):
		dst.Data, dst.Dictionary, dst.Codes = piece.Data, piece.Dictionary, append(dst.Codes, piece.Codes...)
		return nil
	case dst.Dictionary != nil:
		if err := c.copyText(dst.Spans[:before], dst.Data); err != nil {
			return err
		}
	}
	err := c.copyText(dst.Spans[before:], piece.Data)
	dst.Data, dst.Dictionary = c.joined, nil
	return err
}

func errLongText() error {
	return fault.TooLarge.Errorf("values that lie together take more than %v; write the file with smaller row groups", limits.RowText)
}

func (c *leafCursor) copyText(spans []vector.Span, data []byte) error {
	most := limits.RowText.Bytes()
	for i, span := range spans {
		start := len(c.joined)
		if start+span.Len() > most {
			return errLongText()
		}
		c.joined = append(c.joined, data[span.Start:span.End]...)
		spans[i] = vector.Span{Start: uint32(start), End: uint32(len(c.joined))}
	}
	return nil
}

// turnPage opens the next page if this one is used up.
func (c *leafCursor) turnPage() (err error) {
	if c.left > 0 {
		return nil
	}
	c.page, c.pages = c.pages[0], c.pages[1:]
	skipStep := min(max(1<<17/len(c.page.file.leaves), 32), 4096) // every leaf keeps buffers of this many rows
	c.left = c.page.rows
	if c.body, err = c.page.open(&c.buffers); err == nil && c.layout == runCodes {
		err = c.page.dictionary.load()
	}
	for ; c.skip > 0 && err == nil; c.skip -= min(c.skip, skipStep) {
		err = c.readRows(&c.piece, min(c.skip, skipStep))
	}
	return err
}

// readRows reads n rows of the current page.
func (c *leafCursor) readRows(dst *vector.Vector, n int) error {
	c.left -= n
	defined := c.column.defined
	if !c.column.nested && c.body.levels.skipRepeats(defined, n) {
		return c.readValues(dst, n)
	}
	if c.column.nested {
		c.repetitions = vector.Resize(c.repetitions, n)
		if err := c.body.repetitions.read(c.repetitions); err != nil {
			return err
		}
	}
	c.levels = vector.Resize(c.levels, n)
	if err := c.body.levels.read(c.levels); err != nil {
		return err
	}
	present := 0
	for _, level := range c.levels {
		if level == defined {
			present++
		}
	}
	if err := c.readValues(dst, present); err != nil || present == n {
		return err
	}
	dst.Nulls = vector.Resize(dst.Nulls, n)
	for i, level := range c.levels {
		dst.Nulls[i] = level != defined
	}
	if !c.column.inBytes() {
		dst.Ints = spread(dst.Ints, dst.Nulls)
		return nil
	}
	if dst.Spans = spread(dst.Spans, dst.Nulls); dst.Dictionary != nil {
		dst.Codes = spread(dst.Codes, dst.Nulls)
	}
	return nil
}

// spread moves values to their rows, and puts zeros in the null ones.
func spread[T any](values []T, nulls []bool) []T {
	var zero T
	next := len(values)
	values = slices.Grow(values, len(nulls)-next)[:len(nulls)]
	for row := len(nulls) - 1; row >= next; row-- {
		if nulls[row] {
			values[row] = zero
		} else {
			next--
			values[row] = values[next]
		}
	}
	return values
}

func (c *leafCursor) readValues(dst *vector.Vector, n int) (err error) {
	if c.layout == plainValues && n > 0 {
		c.body.plain, err = c.column.readPlain(dst, c.body.plain, n)
		return err
	}
	dst.Reset(c.column.physicalType(), n)
	switch {
	case n == 0:
		return nil
	case c.layout == runValues:
		return c.runs.read(dst.Ints)
	}
	dst.Codes = vector.Resize(dst.Codes, n)
	if err := c.runs.read(dst.Codes); err != nil {
		return err
	}
	entries := &c.page.dictionary.entries
	if !c.column.inBytes() {
		return lookUp(dst.Ints, entries.Ints, dst.Codes)
	}
	dst.Data, dst.Dictionary = entries.Data, entries
	return lookUp(dst.Spans, entries.Spans, dst.Codes)
}

func lookUp[T any](dst, entries []T, codes []int64) error {
	dst = dst[:len(codes)]
	for i, code := range codes {
		if uint64(code) >= uint64(len(entries)) {
			return errValues
		}
		dst[i] = entries[code]
	}
	return nil
}
