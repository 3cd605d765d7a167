package nested

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Joiner prints nested values as canonical JSON. It serves one goroutine.
type Joiner struct {
	parts []part
}

// part gives the members of one child in order, printing a window of them at a time.
type part struct {
	name   []byte // with what goes before and after it, in a STRUCT
	values *vector.Vector
	next   int // of values, after the window
	window vector.Vector
	cells  render.Cells
	text   *vector.Vector
	quoted bool
	row    int // of text
}

// Join appends to text a value for each of dst's spans, and makes that its Data. Lengths do not matter to a STRUCT.
func (j *Joiner) Join(dst *vector.Vector, text []byte, children []vector.Vector, lengths []int64) {
	j.parts = vector.Resize(j.parts, len(children))
	for i, field := range dst.Type.Fields() {
		p := &j.parts[i]
		p.values, p.next, p.text, p.row = &children[i], 0, nil, 0
		p.name = append(types.AppendJSONString(append(p.name[:0], "{,"[min(i, 1)]), field.Name), ':')
	}
	for row := range dst.Spans {
		start := len(text)
		if dst.Type.Kind == types.Struct {
			text = j.appendRecord(text)
		} else {
			text = j.appendEntries(text, int(lengths[row]))
		}
		dst.Spans[row] = vector.Span{Start: uint32(start), End: uint32(len(text))}
	}
	dst.Data = text
}

func (j *Joiner) appendRecord(dst []byte) []byte {
	if len(j.parts) == 0 {
		dst = append(dst, '{')
	}
	for i := range j.parts {
		dst = j.parts[i].appendNext(append(dst, j.parts[i].name...))
	}
	return append(dst, '}')
}

// appendEntries appends an ARRAY, which has one part, or a MAP, which has two.
func (j *Joiner) appendEntries(dst []byte, n int) []byte {
	last := len(j.parts) - 1
	dst = append(dst, "[{"[last])
	for i := range n {
		if i > 0 {
			dst = append(dst, ',')
		}
		if keys := &j.parts[0]; last > 0 {
			dst = types.AppendJSONKey(dst, keys.values.Type, keys.values.Value(keys.next))
			keys.next++
		}
		dst = j.parts[last].appendNext(dst)
	}
	return append(dst, "]}"[last])
}

func (p *part) appendNext(dst []byte) []byte {
	const word = 32
	if p.text == nil || p.row == len(p.text.Spans) {
		p.printWindow()
	}
	text, row := p.text, p.row
	p.row++
	switch span := text.Spans[row]; {
	case text.IsNull(row):
		return append(dst, "null"...)
	case p.quoted:
		return append(append(append(dst, '"'), text.Bytes(row)...), '"')
	case span.Len() <= word && int(span.Start)+word <= len(text.Data):
		dst = slices.Grow(dst, word)
		kernel.Copy32((*[word]byte)(dst[len(dst):len(dst)+word]), (*[word]byte)(text.Data[span.Start:]))
		return dst[:len(dst)+span.Len()]
	}
	return append(dst, text.Bytes(row)...)
}

func (p *part) printWindow() {
	const windowRows = 512
	v, start := p.values, p.next
	if p.next = min(start+windowRows, v.Len()); v.Type.IsText() {
		p.next = v.Len()
	} else {
		p.window = vector.Vector{Type: v.Type, Ints: v.Ints[start:p.next], High: between(v.High, start, p.next), Nulls: between(v.Nulls, start, p.next)}
		v = &p.window
	}
	p.text, p.quoted = p.cells.JSON(v)
	p.row = 0
}

// between cuts a part of a vector that may be absent.
func between[T any](s []T, start, end int) []T { return s[min(start, len(s)):min(end, len(s))] }
