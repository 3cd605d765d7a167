package aggregate

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// accumulator holds one state for each group of a table.
type accumulator interface {
	// grow adds empty states until there are so many.
	grow(groups int)
	add(g *grouping, values *vector.Vector)
	// save fills its columns, which have their types and length, with some groups' states.
	save(out []*vector.Vector, ids []uint32)
	// load combines saved states with those of some groups.
	load(ids []uint32, in []*vector.Vector)
	bytes() int
}

// stateKind makes accumulators for an argument of some type, and names the columns that they save.
type stateKind struct {
	columns func(types.Type) []types.Type
	new     func(types.Type) accumulator
}

func bigints(n int) func(types.Type) []types.Type {
	return func(types.Type) []types.Type { return slices.Repeat([]types.Type{bigint}, n) }
}

// grown extends s with zeros to length n. It doubles, since append would copy a large array many times.
func grown[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(make([]T, 0, max(n, 2*cap(s))), s...)
	}
	return s[:n]
}

// gatherOrZero sets dst to some elements of src, which is zero beyond its end.
func gatherOrZero(dst, src []int64, ids []uint32) {
	if clear(dst); len(src) == 0 {
		return
	}
	for i, id := range ids {
		if int(id) < len(src) {
			dst[i] = src[id]
		}
	}
}

// withZeros returns a vector's Ints with zero for each null, which adds nothing to a sum of any type.
func withZeros(buffer *[]int64, v *vector.Vector) []int64 {
	if v.CountNulls() == 0 {
		return v.Ints
	}
	values, out := v.Ints[:len(v.Nulls)], vector.Resize(*buffer, len(v.Nulls))
	for i, null := range vector.Bits(v.Nulls) {
		out[i] = values[i] & (int64(null) - 1)
	}
	*buffer = out
	return out
}

func allZero(values []int64) bool {
	lowest, highest := kernel.MinMax(values)
	return lowest|highest == 0
}
