package kernel

import "example.com/tablefs/format/vector"

// DropNulls returns the values that are not null, in dst's array.
func DropNulls(dst, values []int64, nulls []bool) []int64 {
	dst, values = vector.Resize(dst, len(nulls)), values[:len(nulls)]
	done, n := widely(len(nulls), 8), 0
	if done > 0 {
		n = dropNullsWide(dst, values[:done], nulls)
	}
	for i, null := range vector.Bits(nulls[done:]) {
		dst[n] = values[done+i]
		n += 1 - int(null)
	}
	return dst[:n]
}

// MarkEmpty sets each flag to whether its span is empty, and counts those that are.
func MarkEmpty(flags []bool, spans []vector.Span) (empty int) {
	flags = flags[:len(spans)]
	done := widely(len(spans), 8)
	if done > 0 {
		empty = markEmptyWide(flags, spans[:done])
	}
	for i := done; i < len(spans); i++ {
		flags[i] = spans[i].Start == spans[i].End
		empty += int(vector.Bits(flags)[i])
	}
	return empty
}

// NullEmpties makes the empty texts null, and no others.
func NullEmpties(v *vector.Vector) {
	v.Nulls = vector.Resize(v.Nulls, len(v.Spans))
	MarkEmpty(v.Nulls, v.Spans)
}
