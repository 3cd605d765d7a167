package kernel

import (
	"math/bits"

	"example.com/tablefs/internal/simd"
)

// Add sets out[i] to xs[i]+ys[i], and reports whether every sum fits. As with
// Subtract and Multiply, out must not overlap the operands.
func Add(out, xs, ys []int64) bool {
	var overflowed int64
	for i := whileSmall(addWide, addSIMD, out, xs, ys, sumFits); i < len(xs); i++ {
		x, y := xs[i], ys[i]
		out[i] = x + y
		overflowed |= (x + y ^ x) & (x + y ^ y)
	}
	return overflowed >= 0
}

// Subtract sets out[i] to xs[i]-ys[i], and reports whether every difference fits.
func Subtract(out, xs, ys []int64) bool {
	var overflowed int64
	for i := whileSmall(subtractWide, subtractSIMD, out, xs, ys, sumFits); i < len(xs); i++ {
		x, y := xs[i], ys[i]
		out[i] = x - y
		overflowed |= (x ^ y) & (x - y ^ x)
	}
	return overflowed >= 0
}

// Multiply sets out[i] to xs[i]*ys[i], and reports whether every product fits.
func Multiply(out, xs, ys []int64) bool {
	var overflowed int64
	for i := whileSmall(multiplyWide, multiplySIMD, out, xs, ys, productFits); i < len(xs); i++ {
		x, y := xs[i], ys[i]
		hi, lo := bits.Mul64(uint64(x), uint64(y))
		signedHi := int64(hi) - x>>63&y - y>>63&x
		overflowed |= signedHi ^ int64(lo)>>63
		out[i] = int64(lo)
	}
	return overflowed == 0
}

// RunningSum adds to each value all those before it. The sums wrap around.
func RunningSum(values []int64) {
	done := widely(len(values), 8)
	if done > 0 {
		runningSumWide(values[:done])
	}
	var sum int64
	for i := max(done-1, 0); i < len(values); i++ {
		sum += values[i]
		values[i] = sum
	}
}

func sumFits(xBits, yBits int) bool     { return max(xBits, yBits) < 63 }
func productFits(xBits, yBits int) bool { return xBits+yBits <= 63 }

// whileSmall runs a SIMD loop that checks no row, and returns how many rows it
// computed: none, unless the sizes of the operands rule out an overflow.
func whileSmall(wide, loop func(out, xs, ys []int64) (int64, int64), out, xs, ys []int64, fits func(xBits, yBits int) bool) int {
	if simd.AVX512 {
		loop = wide
	}
	done := vectorised(len(xs), 8)
	if done > 0 {
		if x, y := loop(out[:done], xs[:done], ys[:done]); !fits(bits.Len64(uint64(x)), bits.Len64(uint64(y))) {
			return 0
		}
	}
	return done
}
