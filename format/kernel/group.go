package kernel

import (
	"math/bits"

	"example.com/tablefs/format/vector"
)

// widely is how many of n elements an AVX-512 loop of the given stride takes.
func widely(n, stride int) int {
	if !hasWide {
		return 0
	}
	return vectorised(n, stride)
}

// MagnitudeBits is the number of bits in the largest absolute value.
func MagnitudeBits(values []int64) int {
	var all int64
	done := widely(len(values), 16)
	if done > 0 {
		all = magnitudesWide(values[:done])
	}
	for _, x := range values[done:] {
		all |= x ^ x>>63 - x>>63
	}
	return bits.Len64(uint64(all))
}

// SumMasked adds up the values whose bits are set in mask. The sum wraps around.
func SumMasked(values []int64, mask []uint64) (sum int64) {
	done := widely(len(values), 64)
	if done > 0 {
		sum = sumMaskedWide(values[:done], mask[:done/64])
	}
	for start := done; start < len(values); start += 64 {
		for word := mask[start/64]; word != 0; word &= word - 1 {
			sum += values[start+bits.TrailingZeros64(word)]
		}
	}
	return sum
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
	done := widely(len(digits), 8)
	if done > 0 {
		appendDigitWide(numbers, digits[:done], base, radix)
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
