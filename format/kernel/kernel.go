// Package kernel holds the inner loops that gain from SIMD. Each has a plain Go
// twin, which takes the tail of a slice and the whole of it on other processors.
package kernel

import (
	"math"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// MinMax returns the least and the greatest of values, which must not be empty.
func MinMax(values []int64) (least, greatest int64) {
	least, greatest = math.MaxInt64, math.MinInt64
	done := vectorised(len(values), 8)
	if done > 0 && simd.AVX512 {
		least, greatest = minMaxWide(values[:done])
	} else if done > 0 {
		least, greatest = minMaxSIMD(values[:done])
	}
	for _, x := range values[done:] {
		least, greatest = min(least, x), max(greatest, x)
	}
	return least, greatest
}

// CountBelow counts the values that are less than limit.
func CountBelow(values []int64, limit int64) (count int) {
	done := vectorised(len(values), 8)
	if done > 0 {
		count = countBelowSIMD(values[:done], limit)
	}
	for _, x := range values[done:] {
		if x < limit {
			count++
		}
	}
	return count
}

// Widen sets dst[i] to base + step*src[i].
func Widen(dst []int64, src []uint32, base int64, step uint64) {
	dst = dst[:len(src)]
	done := vectorised(len(src), 8)
	if done > 0 {
		widenSIMD(dst, src[:done], base, step)
	}
	for i := done; i < len(src); i++ {
		dst[i] = base + int64(step*uint64(src[i]))
	}
}

// Narrow sets dst[i] to the low 32 bits of (src[i]-base)>>shift * factor.
func Narrow(dst []uint32, src []int64, base int64, shift uint64, factor uint32) {
	dst = dst[:len(src)]
	done := vectorised(len(src), 8)
	if done > 0 {
		narrowSIMD(dst, src[:done], base, shift, factor)
	}
	for i := done; i < len(src); i++ {
		dst[i] = uint32(uint64(src[i]-base)>>shift) * factor
	}
}

// MarkBetween32 sets bit i of mask where lo <= values[i] <= hi, given lo <= hi.
func MarkBetween32(mask []uint64, values []uint32, lo, hi uint32) {
	done := vectorised(len(values), 64)
	if done > 0 && simd.AVX512 {
		markBetween32Wide(mask[:done/64], values, lo, hi-lo)
	} else if done > 0 {
		markBetween32SIMD(mask[:done/64], values, lo, hi-lo)
	}
	markBetween(mask[done/64:], values[done:], lo, hi)
}

// MarkBetween64 is MarkBetween32 for signed 64-bit values.
func MarkBetween64(mask []uint64, values []int64, lo, hi int64) {
	done := vectorised(len(values), 64)
	if done > 0 {
		markBetween64SIMD(mask[:done/64], values, lo, hi-lo)
	}
	markBetween(mask[done/64:], values[done:], lo, hi)
}

func markBetween[T uint32 | int64](mask []uint64, values []T, lo, hi T) {
	for i, x := range values {
		var within uint64 // Matches fall at random, so a branch would often be mispredicted.
		if uint64(x-lo) <= uint64(hi-lo) {
			within = 1
		}
		mask[uint(i)/64] |= within << (uint(i) % 64)
	}
}

// vectorised is how many of n elements a SIMD loop of the given stride takes.
func vectorised(n, stride int) int {
	if !simd.AVX2 {
		return 0
	}
	return n - n%stride
}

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
