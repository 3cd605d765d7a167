package kernel

import (
	"math/bits"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// widely is how many of n elements an AVX-512 loop of the given stride takes.
func widely(n, stride int) int {
	if !simd.AVX512 {
		return 0
	}
	return vectorised(n, stride)
}

// GroupSums is what SumGroups finds. Assembly depends on the order of the fields.
type GroupSums struct {
	// Sums has the values of three groups, and then all the others. They wrap around.
	Sums [4]int64
	// magnitudes is the OR of the values, with the bits of those below zero inverted.
	magnitudes int64
}

// Exact reports whether no sum of so many values can have wrapped around.
func (s *GroupSums) Exact(values int) bool {
	return bits.Len64(uint64(s.magnitudes))+bits.Len(uint(values)) <= 63
}

// SumGroups adds up values by their ids, in one pass. The wanted ids must differ, and not be negative.
func SumGroups(values []int64, ids []uint32, wanted *[3]int64) (s GroupSums) {
	ids = ids[:len(values)]
	done := vectorised(len(values), 16)
	if done > 0 && simd.AVX512 {
		sumGroupsWide(values[:done], ids, wanted, &s)
	} else if done > 0 {
		sumGroupsSIMD(values[:done], ids, wanted, &s)
	}
	for i := done; i < len(values); i++ {
		x := values[i]
		for g, id := range wanted {
			s.Sums[g] += x & ((id ^ int64(ids[i]) - 1) >> 63)
		}
		s.Sums[3] += x
		s.magnitudes |= x ^ x>>63
	}
	s.Sums[3] -= s.Sums[0] + s.Sums[1] + s.Sums[2]
	return s
}

// ListRows is Mask.Rows with SIMD.
func ListRows(dst []uint32, mask vector.Mask) []uint32 {
	if widely(len(mask), 1) == 0 {
		return mask.Rows(dst)
	}
	const overrun = 16 // The loop stores whole registers.
	n := mask.Count()
	dst = vector.Resize(dst, n+overrun)
	listRowsWide(dst, mask)
	return dst[:n]
}

// AppendDigit sets numbers[i] to numbers[i]*radix + digits[i] - base.
func AppendDigit(numbers []uint32, digits []int64, base int64, radix uint32) {
	numbers = numbers[:len(digits)]
	done := vectorised(len(digits), 8)
	if done > 0 && simd.AVX512 {
		appendDigitWide(numbers, digits[:done], base, radix)
	} else if done > 0 {
		appendDigitSIMD(numbers, digits[:done], base, radix)
	}
	for i := done; i < len(digits); i++ {
		numbers[i] = numbers[i]*radix + uint32(digits[i]-base)
	}
}

// Translate sets dst[i] to table[codes[i]].
func Translate(dst, codes, table []uint32) {
	var small [16]uint32
	dst = dst[:len(codes)]
	if done := widely(len(codes), 16); done > 0 && copy(small[:], table) == len(table) {
		translateWide(dst, codes[:done], &small)
		dst, codes = dst[done:], codes[done:]
	} else if done := vectorised(len(codes), 8); done > 0 && copy(small[:8], table) == len(table) {
		translateSIMD(dst, codes[:done], &small)
		dst, codes = dst[done:], codes[done:]
	}
	for i, code := range codes {
		dst[i] = table[code]
	}
}

// LookUpSpans is Translate for the entries of a dictionary.
func LookUpSpans(dst []vector.Span, codes []int64, table []vector.Span) {
	var small [16]vector.Span
	dst = dst[:len(codes)]
	if done := widely(len(codes), 8); done > 0 && copy(small[:], table) == len(table) {
		lookUpWide(dst, codes[:done], &small)
		dst, codes = dst[done:], codes[done:]
	}
	for i, code := range codes {
		dst[i] = table[code]
	}
}
