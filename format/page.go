package format

import (
	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/nested"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// Page is a verified, parsed page. It is immutable unless it is borrowed. Its bytes are
//
//	layout (byte) | a stream of 0s and 1s, if any row is null | the values, by layout
//
// A null row stores a neighbour's value, so that it widens no packing. A page of
// nothing but nulls has no bytes.
type Page struct {
	typ    types.Type
	rows   int
	nulls  *encoding.Ints
	values pageValues // nil if every row is null
}

// A layout is one way of arranging a page's values. The numbers are stored on disk.
type layout uint8

const (
	intsLayout layout = iota
	wideLayout
	scaledLayout
	textLayout
	codesLayout
	nestedLayout
)

var layouts = [...]struct {
	forText bool
	parse   func(r *wire.Reader, rows int, dictionary *vector.Vector, old pageValues, s *Scratch) pageValues
}{
	intsLayout:   {false, parseInts},
	wideLayout:   {false, parseWide},
	scaledLayout: {false, parseScaled},
	textLayout:   {true, parseText},
	codesLayout:  {true, parseCodes},
	nestedLayout: {true, parseNested},
}

type pageValues interface {
	// read fills dst with the given rows, or with all if rows is nil.
	read(dst *vector.Vector, rows []uint32, s *Scratch)
	name() string
}

// Scratch holds the buffers of one goroutine's reading.
type Scratch struct {
	encoding.Scratch
	more   []int64
	vector vector.Vector
	reader wire.Reader
	joiner nested.Joiner
	json   []byte
}

var isNull = []encoding.Range{{Lo: 1, Hi: 1}}

// parse makes p the page in data, reusing the parts of the one that it was. It reports whether data is sound.
func (p *Page) parse(data []byte, t types.Type, stats *Stats, dictionary *vector.Vector, s *Scratch) bool {
	old := *p
	if *p = (Page{typ: t, rows: int(stats.Rows)}); !stats.HasValues() {
		return len(data) == 0
	}
	r := &s.reader
	*r = wire.NewReader(data)
	kind := int(r.Byte())
	if kind >= len(layouts) || layouts[kind].forText != t.IsText() || (layout(kind) == nestedLayout) != t.IsNested() {
		return false
	}
	if stats.Nulls > 0 {
		if p.nulls = old.nulls; p.nulls == nil {
			p.nulls = new(encoding.Ints)
		}
		p.nulls.Parse(r, p.rows, &s.Scratch)
	}
	p.values = layouts[kind].parse(r, p.rows, dictionary, old.values, s)
	return r.Done()
}

// Read makes dst hold the given rows, or all if rows is nil, in the type that
// the page was stored with. Text is borrowed from the page.
func (p *Page) Read(dst *vector.Vector, rows []uint32, s *Scratch) {
	n := len(rows)
	if rows == nil {
		n = p.rows
	}
	if p.values == nil {
		dst.Fill(p.typ, types.NullValue, n)
		return
	}
	dst.Reset(p.typ, n)
	if p.nulls != nil {
		if dst.Nulls = p.nulls.ReadFlags(dst.Nulls, rows, &s.Scratch); dst.AllNull() {
			clear(dst.Ints)
			clear(dst.Spans)
			return
		}
	}
	p.values.read(dst, rows, s)
}

// MarkNulls adds the null rows to mask.
func (p *Page) MarkNulls(mask vector.Mask, s *Scratch) {
	if p.values == nil {
		mask.AddRange(0, p.rows)
	} else if p.nulls != nil {
		p.nulls.Mark(mask, isNull, &s.Scratch)
	}
}

// Ints returns the stream of values, if the page is stored as one.
func (p *Page) Ints() *encoding.Ints {
	if values, ok := p.values.(*intValues); ok {
		return &values.Ints
	}
	return nil
}

// Codes returns the stream of dictionary codes, if the page is stored as one.
func (p *Page) Codes() *encoding.Ints {
	if values, ok := p.values.(*codeValues); ok {
		return &values.codes
	}
	return nil
}

// Dictionary is the sorted text that the page's codes refer to, if it has any. A chunk has only one.
func (p *Page) Dictionary() *vector.Vector {
	if values, ok := p.values.(*codeValues); ok {
		return values.dictionary
	}
	return nil
}

// Text returns the page's text, if it is stored end to end: row i is
// data[offsets[i]:offsets[i+1]].
func (p *Page) Text() (offsets []uint32, data []byte) {
	if values, ok := p.values.(*textValues); ok {
		return values.offsets, values.data
	}
	return nil, nil
}
