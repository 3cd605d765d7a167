package vector

import "github.com/parquet-go/bitpack/unsafecast"

// Bits views flags as 0s and 1s. Nulls often fall at random, where arithmetic is far cheaper than a branch.
func Bits(flags []bool) []byte { return unsafecast.Slice[byte](flags) }

// NullEmpties makes the empty texts null, and no others.
func (v *Vector) NullEmpties() {
	spans := v.Spans
	nulls := Resize(v.Nulls, len(spans))
	for i, span := range spans {
		nulls[i] = span.Start == span.End
	}
	v.Nulls = nulls
}

// Present returns the values that are not null, in dst's array.
func Present[T any](dst, values []T, nulls []bool) []T {
	dst, values = Resize(dst, len(nulls)), values[:len(nulls)]
	n := 0
	for i, null := range Bits(nulls) {
		dst[n] = values[i]
		n += 1 - int(null)
	}
	return dst[:n]
}
