package infer

import "math"

// exactPowers is the greatest power of ten that a DOUBLE holds exactly.
const exactPowers = 22

var tens, fives = func() (tens [exactPowers + 1]float64, fives [exactPowers + 1]int64) {
	tens[0], fives[0] = 1, 1
	for i := 1; i <= exactPowers; i++ {
		tens[i], fives[i] = 10*tens[i-1], 5*fives[i-1]
	}
	return tens, fives
}()

// nearestDouble rounds digits / 10^scale, and judges the result as decimal.judge
// does, but without printing it. It says lossy whenever it is not sure.
func nearestDouble(digits uint64, scale int) (float64, fidelity) {
	const (
		surelyKept   = 1e15
		mostDigits   = 1e17
		mantissaBits = 52
		exponentBias = 1023
		leadingBit   = 1 << mantissaBits
	)
	for scale > 0 && digits%10 == 0 && digits >= surelyKept {
		digits, scale = digits/10, scale-1
	}
	estimate := float64(int64(digits)) / tens[scale]
	if digits < surelyKept {
		return estimate, exact
	}
	// The estimate was rounded twice. Counted in a unit that makes its last bit
	// worth 5^scale, its error is a small integer, so overflows cancel out.
	bits := math.Float64bits(estimate)
	mantissa := int64(bits%leadingBit + leadingBit)
	shift := exponentBias + mantissaBits - int(bits>>mantissaBits) - scale
	if digits >= mostDigits || shift < 0 || shift > 56 || mantissa < leadingBit+3 || mantissa > 2*leadingBit-3 {
		return 0, lossy
	}
	lastBit, lastDigit := fives[scale], int64(1)<<shift
	excess := int64(digits)*lastDigit - mantissa*lastBit
	step := bit(2*excess > lastBit) - bit(2*excess < -lastBit)
	excess -= step * lastBit
	if 2*max(excess, -excess) >= min(lastBit, lastDigit) {
		return 0, lossy
	}
	// It is the shortest spelling unless a neighbour with one digit less rounds alike.
	below := int64(digits%10)*lastDigit - excess
	judged := exact
	if 2*min(below, 10*lastDigit-below) < lastBit {
		judged = overprint
	}
	return math.Float64frombits(bits + uint64(step)), judged
}

// bit compiles without a branch, which random data would mispredict.
func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
