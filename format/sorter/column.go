package sorter

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Column gathers one column of many parts.
type Column struct {
	values vector.Vector // owns its Data
	rows   int

	// While text is coded, values.Ints holds its entries in the dictionary.
	coded       bool
	sorter      *Sorter
	dictionary  *dictionary
	entries     *vector.Vector
	translated  *vector.Vector // the part's dictionary, which translation maps to ours
	translation []uint32
}

func (c *Column) reset(t types.Type, d *dictionary) {
	data := c.values.Data[:0]
	c.values.Reset(t, 0)
	c.values.Data, c.rows, c.dictionary, c.coded = data, 0, d, t.IsText() && d != nil
}

// Append copies rows that are stored as the column's type is. The dictionary of
// a vector must not change while its part is being read.
func (c *Column) Append(v *vector.Vector) {
	n := v.Len()
	switch {
	case !c.values.Type.IsText():
		c.values.Ints = append(c.values.Ints, v.Ints...)
		c.values.High = appendOptional(c.values.High, c.rows, v.High, n)
	case c.coded && c.translate(v.Dictionary):
		codes, translation := extend(&c.values.Ints, n), c.translation
		for i, code := range v.Codes[:n] {
			if uint64(code) >= uint64(len(translation)) {
				code = 0 // the code of a null is arbitrary
			}
			codes[i] = int64(translation[code])
		}
	case v.CountNulls() == n:
		c.AppendNulls(n)
		return
	default:
		c.spellOut()
		c.appendText(v)
	}
	c.count(v.Nulls, n)
}

// AppendNulls adds n null rows.
func (c *Column) AppendNulls(n int) {
	if c.values.Type.IsText() && !c.coded {
		clear(extend(&c.values.Spans, n))
	} else {
		clear(extend(&c.values.Ints, n))
		c.values.High = appendOptional(c.values.High, c.rows, nil, n)
	}
	clear(extend(&c.values.Nulls, c.rows-len(c.values.Nulls)))
	nulls := extend(&c.values.Nulls, n)
	for i := range nulls {
		nulls[i] = true
	}
	c.rows += n
}

// count completes the n rows whose values have been added.
func (c *Column) count(nulls []bool, n int) {
	c.values.Nulls = appendOptional(c.values.Nulls, c.rows, nulls, n)
	c.rows += n
}

func (c *Column) translate(theirs *vector.Vector) bool {
	if theirs == nil || theirs.Len() == 0 {
		return false
	}
	if theirs != c.translated {
		if !c.dictionary.number(&c.translation, theirs, &c.sorter.spare) {
			return false
		}
		c.translated = theirs
	}
	return true
}

// spellOut turns codes into text.
func (c *Column) spellOut() {
	if c.coded {
		c.coded = false
		c.appendEntries(c.values.Ints)
		c.values.Ints = c.values.Ints[:0]
	}
}

func (c *Column) appendEntries(codes []int64) {
	entries, spans, data := c.dictionary.entries(), extend(&c.values.Spans, len(codes)), c.values.Data
	for i, code := range codes {
		start := len(data)
		data = append(data, entries.Bytes(int(code))...)
		spans[i] = vector.Span{Start: uint32(start), End: uint32(len(data))}
	}
	c.values.Data = data
}

func (c *Column) appendText(v *vector.Vector) {
	spans, data := extend(&c.values.Spans, v.Len()), c.values.Data
	first := v.Spans[0].Start
	end, shift, adjoining := first, uint32(len(data))-first, true
	for i, span := range v.Spans {
		adjoining, end = adjoining && span.Start == end, span.End
		spans[i] = vector.Span{Start: span.Start + shift, End: span.End + shift}
	}
	if adjoining {
		c.values.Data = append(data, v.Data[first:end]...)
		return
	}
	for i := range spans {
		start := len(data)
		if !v.IsNull(i) {
			data = append(data, v.Bytes(i)...)
		}
		spans[i] = vector.Span{Start: uint32(start), End: uint32(len(data))}
	}
	c.values.Data = data
}

// extend lengthens a slice by n arbitrary elements, and returns those.
func extend[T any](s *[]T, n int) []T {
	old := len(*s)
	*s = slices.Grow(*s, n)[:old+n]
	return (*s)[old:]
}

// appendOptional joins two slices of the given lengths, either of which is empty if it is all zeros.
func appendOptional[T any](dst []T, rows int, src []T, n int) []T {
	if len(dst) == 0 && len(src) == 0 {
		return dst
	}
	clear(extend(&dst, rows-len(dst)))
	dst = append(dst, src...)
	clear(extend(&dst, n-len(src)))
	return dst
}
