package render

import (
	"math"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// speller turns the few columns that no printer handles into text that one does.
type speller struct {
	spelled vector.Vector
	text    []byte
}

// forCSV returns values that are ready to be printed as fields.
func (s *speller) forCSV(v *vector.Vector) *vector.Vector {
	if v.Type.Kind != types.Binary {
		return v
	}
	return s.each(v, func(dst []byte, row int) []byte { return types.AppendBinary(dst, v.Bytes(row)) })
}

// forJSON returns values that need no escapes, and whether each goes in quotes.
func (s *speller) forJSON(v *vector.Vector) (_ *vector.Vector, quoted bool) {
	switch t := v.Type; {
	case t.IsString() && needsEscapes(v):
		return s.each(v, func(dst []byte, row int) []byte { return types.AppendJSONString(dst, v.Bytes(row)) }), false
	case t.Kind == types.Binary, t.Kind == types.Double && !allFinite(v.Ints):
		return s.each(v, func(dst []byte, row int) []byte { return types.AppendJSON(dst, t, v.Value(row)) }), false
	}
	return v, v.Type.IsString() || v.Type.IsTime()
}

func (s *speller) each(v *vector.Vector, spell func(dst []byte, row int) []byte) *vector.Vector {
	out := &s.spelled
	out.Reset(types.Of(types.String), v.Len())
	out.Nulls, s.text = append(out.Nulls, v.Nulls...), s.text[:0]
	for row := range out.Spans {
		start := len(s.text)
		if !v.IsNull(row) {
			s.text = spell(s.text, row)
		}
		out.Spans[row] = vector.Span{Start: uint32(start), End: uint32(len(s.text))}
	}
	out.Data = s.text
	return out
}

func allFinite(keys []int64) bool {
	least, greatest := kernel.MinMax(keys)
	return least > types.FloatKey(math.Inf(-1)) && greatest < types.FloatKey(math.Inf(1))
}

// needsEscapes first tries all the bytes that the values lie among, which is faster than taking them one by one.
func needsEscapes(v *vector.Vector) bool {
	const bytesPerValue = 512 // that one pass can take in the time
	if v.Dictionary != nil && v.Dictionary.Len() < v.Len() {
		v = v.Dictionary
	}
	if len(v.Data) <= bytesPerValue*v.Len() && !kernel.HasEscapes(v.Data) {
		return false
	}
	return slices.ContainsFunc(v.Spans, func(span vector.Span) bool { return kernel.HasEscapes(v.Data[span.Start:span.End]) })
}

// appendFormatted keeps the time of day of a timestamp, even if the format has no place for it.
func appendFormatted(dst []byte, f *timefmt.Format, t types.Type, x int64) []byte {
	if t.Kind == types.Date {
		return f.Append(dst, x*types.MicrosPerDay, 0)
	}
	if dst = f.Append(dst, x, 0); f.HasClock() {
		return dst
	}
	start := len(dst)
	dst = types.AppendInt(dst, t, x)
	return append(dst[:start], dst[start+len("YYYY-MM-DD"):]...)
}
