package kernel

import "example.com/tablefs/internal/simd"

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
