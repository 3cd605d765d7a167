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
