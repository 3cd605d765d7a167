package kernel

import "math"

// PowerReach is the greatest power of ten in Powers, either way. Beyond it their low parts would underflow.
const PowerReach = 288

// Power is a number as the sum of two doubles, the second tiny beside the first.
type Power struct{ High, Low float64 }

// Powers holds 10^n at n+PowerReach, within one part in 2^96. Converting between doubles and
// decimals with them settles every case that is not within Margin of a tie.
var Powers = func() (powers [2*PowerReach + 1]Power) {
	sum := func(a, b float64) Power { return Power{a + b, a - (a + b) + b} }
	powers[PowerReach].High = 1
	for n := range PowerReach {
		up, down := powers[PowerReach+n], powers[PowerReach-n]
		product, quotient := float64(up.High*10), down.High/10 // the conversion keeps the compiler from fusing
		powers[PowerReach+n+1] = sum(product, math.FMA(up.High, 10, -product)+up.Low*10)
		powers[PowerReach-n-1] = sum(quotient, (math.FMA(quotient, -10, down.High)+down.Low)/10)
	}
	return powers
}()

// Margin is how near to a tie, in units of the last place, a conversion is left to strconv.
// It is thousands of times the error of one.
const Margin = 1.0 / (1 << 24)

// HalfGap is half the distance from a double that is normal and not negative to the next.
func HalfGap(f float64) float64 {
	return math.Float64frombits(math.Float64bits(f)&(0x7FF<<52)) * 0x1p-53
}
