package kernel

import (
	"encoding/binary"
	"math/bits"

	"example.com/tablefs/internal/simd"
)

// EightDigits spreads a number below 10^8 over eight bytes, first digit lowest,
// by halving all its groups of digits at once.
func EightDigits(x uint64) uint64 {
	top := x * 109951163 >> 40
	x = top | (x-top*10000)<<32
	top = x * 10486 >> 20 & 0x0000007F0000007F
	x = top | (x-top*100)<<16
	top = x * 103 >> 10 & 0x000F000F000F000F
	return top | (x-top*10)<<8
}

// SpreadDigits is EightDigits for each of values.
func SpreadDigits(dst []uint64, values []int64) {
	dst = dst[:len(values)]
	done := vectorised(len(values), 4)
	if done > 0 {
		spreadDigitsSIMD(dst, values[:done])
	}
	for i := done; i < len(values); i++ {
		dst[i] = EightDigits(uint64(values[i]))
	}
}

// JoinPadding is how far JoinLines may read past a line and write past its result.
const JoinPadding = 256

// JoinLines copies each src[starts[i]:ends[i]] to dst, with its last byte turned
// into a line feed, and returns their total length. The lines are in order and not empty.
func JoinLines(dst, src []byte, starts, ends []int) (n int) {
	ends = ends[:len(starts)]
	if reach := ends[len(ends)-1] + JoinPadding; simd.AVX2 && reach <= cap(src) && reach <= len(dst) {
		return joinLinesSIMD(dst, src, starts, ends)
	}
	for i, start := range starts {
		n += copy(dst[n:], src[start:ends[i]])
		dst[n-1] = '\n'
	}
	return n
}

const eachByte = 0x0101010101010101

// Zeros turns eight digits into their characters, or back.
const Zeros = '0' * eachByte

// NonDigits marks the first byte above 9 in a word that is already xored with Zeros, and perhaps later ones.
func NonDigits(word uint64) uint64 { return (word | (word + 0x76*eachByte)) & (0x80 * eachByte) }

// Pairs turns each digit's byte into the two-digit number that starts there.
func Pairs(word uint64) uint64 { return word*10 + word>>8 }

// JoinDigits is the inverse of EightDigits.
func JoinDigits(word uint64) uint64 {
	word = (Pairs(word) & 0x00FF00FF00FF00FF) * (100<<16 + 1) >> 16
	return (word & 0x0000FFFF0000FFFF) * (10000<<32 + 1) >> 32
}

var smallPowers = [8]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// AppendDigits extends value with the digits that text starts with, and counts them.
func AppendDigits(value uint64, text []byte) (_ uint64, count int) {
	for cap(text)-count >= 8 {
		word := binary.LittleEndian.Uint64(text[count:count+8]) ^ Zeros
		if n := min(bits.TrailingZeros64(NonDigits(word))/8, len(text)-count); n < 8 {
			return value*smallPowers[n&7] + JoinDigits(word<<(64-8*uint(n))), count + n
		}
		value, count = value*1e8+JoinDigits(word), count+8
	}
	for ; count < len(text) && text[count]-'0' <= 9; count++ {
		value = value*10 + uint64(text[count]-'0')
	}
	return value, count
}
