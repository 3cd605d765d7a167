package format

import (
	"bytes"
	"encoding/binary"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// Stats describe a page, a chunk or more of one column.
type Stats struct {
	Rows, Nulls int64
	// Min and Max bound the values that are not null, if there are any.
	Min, Max types.Value
	// Loose says that the bounds need not be values that occur, as when long text was cut.
	Loose bool
	// Width is the total length of the values as CSV text.
	Width int64
}

// NullStats describes n null rows.
func NullStats(n int64) Stats { return Stats{Rows: n, Nulls: n} }

// StatsOf describes a vector, with exact bounds and no width.
func StatsOf(v *vector.Vector) Stats { return statsOf(v, new([]int64)) }

func statsOf(v *vector.Vector, buffer *[]int64) Stats {
	s := Stats{Rows: int64(v.Len()), Nulls: int64(v.CountNulls())}
	switch {
	case !s.HasValues():
	case v.Type.IsText():
		least, greatest := textBounds(fewerRepeats(v))
		s.Min.Text, s.Max.Text = string(least), string(greatest)
	case len(v.High) > 0:
		s.Min, s.Max = wideBounds(v)
	default:
		s.Min.Int, s.Max.Int = kernel.MinMax(withoutNulls(buffer, v.Ints, v.Nulls))
	}
	return s
}

// fewerRepeats returns the same set of texts as v has, each only once if a small dictionary makes that cheap.
func fewerRepeats(v *vector.Vector) *vector.Vector {
	if v.Dictionary == nil || v.Dictionary.Len() > v.Len()/4 {
		return v
	}
	seen, distinct := make([]bool, v.Dictionary.Len()), &vector.Vector{Type: v.Type, Data: v.Data}
	for i, code := range v.Codes[:v.Len()] {
		if !v.IsNull(i) && !seen[code] {
			seen[code], distinct.Spans = true, append(distinct.Spans, v.Spans[i])
		}
	}
	return distinct
}

func wideBounds(v *vector.Vector) (least, greatest types.Value) {
	var s Stats
	for i := range v.Len() {
		if value := v.Value(i); !value.Null {
			s.Merge(&Stats{Rows: 1, Min: value, Max: value})
		}
	}
	return s.Min, s.Max
}

// HasValues reports whether any row is not null.
func (s *Stats) HasValues() bool { return s.Nulls < s.Rows }

// Merge extends s by the rows of other.
func (s *Stats) Merge(other *Stats) {
	if other.HasValues() {
		if !s.HasValues() || types.Compare(other.Min, s.Min) < 0 {
			s.Min = other.Min
		}
		if !s.HasValues() || types.Compare(other.Max, s.Max) > 0 {
			s.Max = other.Max
		}
	}
	s.Rows, s.Nulls, s.Width = s.Rows+other.Rows, s.Nulls+other.Nulls, s.Width+other.Width
	s.Loose = s.Loose || other.Loose
}

// As restates the bounds for a column that has since been widened to another
// type. It reports false if that changed the order of the values.
func (s Stats) As(stored, wanted types.Type) (Stats, bool) {
	if stored.StoredAs(wanted) || !s.HasValues() {
		return s, true
	}
	if ordered := stored.IsNumber() && wanted.IsNumber() || stored.IsTime() && wanted.IsTime(); !ordered {
		return s, false
	}
	var errMin, errMax error
	s.Min, errMin = types.Convert(s.Min, stored, wanted)
	s.Max, errMax = types.Convert(s.Max, stored, wanted)
	return s, errMin == nil && errMax == nil
}

// longestBound is the most text that a bound keeps.
const longestBound = 64

func (s *Stats) setTextBounds(least, greatest []byte) {
	s.Loose = max(len(least), len(greatest)) > longestBound
	s.Min.Text = string(least[:min(len(least), longestBound)])
	if len(greatest) > longestBound {
		// A prefix with its last byte raised is above everything that starts with it.
		for n := longestBound; n > 0; n-- {
			if greatest[n-1] != 0xFF {
				greatest = append(bytes.Clone(greatest[:n-1]), greatest[n-1]+1)
				break
			}
		}
	}
	s.Max.Text = string(greatest)
}

// textBounds finds the least and greatest rows of v, which has a value.
// Most rows are ruled out by their first eight bytes.
func textBounds(v *vector.Vector) (least, greatest []byte) {
	data, last := v.Data[:cap(v.Data)], [8]byte{}
	lowest, highest, first := ^uint64(0), uint64(0), true
	for i, span := range v.Spans {
		word := data[span.Start:]
		if len(word) < 8 {
			word = last[:]
			copy(word, data[span.Start:])
		}
		prefix := binary.BigEndian.Uint64(word) &^ (^uint64(0) >> (8 * min(span.Len(), 8)))
		if prefix > lowest && prefix < highest || v.IsNull(i) {
			continue
		}
		text := v.Bytes(i)
		if first || prefix <= lowest && bytes.Compare(text, least) < 0 {
			least, lowest = text, prefix
		}
		if first || prefix >= highest && bytes.Compare(text, greatest) > 0 {
			greatest, highest = text, prefix
		}
		first = false
	}
	return least, greatest
}

// The row count is not stored, since a reader knows it from the footer.
func (s *Stats) appendTo(dst []byte, t types.Type) []byte {
	if dst = binary.AppendUvarint(dst, uint64(s.Nulls)); !s.HasValues() {
		return dst
	}
	dst = binary.AppendUvarint(dst, uint64(s.Width))
	if t.IsText() {
		dst = append(dst, byte(types.BoolValue(s.Loose).Int))
		return wire.AppendSized(wire.AppendSized(dst, s.Min.Text), s.Max.Text)
	}
	dst = binary.AppendVarint(binary.AppendVarint(dst, s.Min.Int), s.Max.Int-s.Min.Int)
	if t.Kind == types.Decimal {
		dst = binary.AppendVarint(binary.AppendVarint(dst, s.Min.High), s.Max.High)
	}
	return dst
}

func parseStats(r *wire.Reader, t types.Type, rows int) Stats {
	s := Stats{Rows: int64(rows), Nulls: int64(r.Count(rows))}
	if !s.HasValues() {
		return s
	}
	s.Width = int64(r.Count(1 << 48))
	if t.IsText() {
		s.Loose = r.Byte() != 0
		s.Min.Text, s.Max.Text = string(r.Sized()), string(r.Sized())
		r.Require(s.Min.Text <= s.Max.Text)
		return s
	}
	s.Min.Int = r.Varint()
	s.Max.Int = s.Min.Int + r.Varint()
	if t.Kind == types.Decimal {
		s.Min.High, s.Max.High = r.Varint(), r.Varint()
	}
	r.Require(types.Compare(s.Min, s.Max) <= 0)
	return s
}
