package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/simd"
)

const (
	// DoubleGroup is the most doubles that one call takes.
	DoubleGroup = 64
	// DoubleRoom is how many bytes printing a double may touch.
	DoubleRoom = 48
)

// PrintDoubles writes each key's text, as types.AppendInt does, and a comma at lanes[ends[i]], and
// advances that end. It returns a bit for each key that it left out: those that are not finite,
// extreme, or too near a tie. The ends must rise.
func PrintDoubles(lanes []byte, ends []int, keys []int64) (left uint64) {
	ends = ends[:len(keys)]
	done := wideDoubles(len(keys))
	if done > 0 {
		_ = lanes[ends[done-1]+DoubleRoom-1]
		left = printDoublesWide(lanes, ends, keys[:done], doublePatterns())
	}
	for i := done; i < len(keys); i++ {
		n := printDouble((*[DoubleRoom]byte)(lanes[ends[i]:]), keys[i])
		if ends[i] += n; n == 0 {
			left |= 1 << i
		}
	}
	return left
}

// MeasureDoubles returns the length of the keys' texts, without commas, leaving some out as PrintDoubles does.
func MeasureDoubles(keys []int64) (width int, left uint64) {
	done := wideDoubles(len(keys))
	if done > 0 {
		width, left = measureDoublesWide(keys[:done])
	}
	var scratch [DoubleRoom]byte
	for i := done; i < len(keys); i++ {
		if n := printDouble(&scratch, keys[i]); n > 0 {
			width += n - 1
		} else {
			left |= 1 << i
		}
	}
	return width, left
}

func wideDoubles(n int) int {
	if !simd.AVX512 {
		return 0
	}
	return vectorised(min(n, DoubleGroup), 8)
}

// printDouble returns the length of what it printed, which is 0 for a key that it leaves out.
func printDouble(out *[DoubleRoom]byte, key int64) int {
	f := math.Abs(types.KeyFloat(key))
	if scaled := int64(f*1e8 + 0.5); f < 1e7 && f >= 1e-4 && float64(scaled)/1e8 == f {
		return printHundredMillionths(out, uint64(key)>>63, uint64(scaled))
	}
	digits, exponent, sure := shortest(f)
	if !sure {
		return 0
	}
	middle, last := EightDigits(digits/1e8%1e8), EightDigits(digits%1e8)
	count := doubleDigits - bits.LeadingZeros64(last)/8
	if last == 0 {
		count -= bits.LeadingZeros64(middle) / 8
	}
	var s spelling
	s.digits[0] = '0' + byte(digits/1e16)
	binary.LittleEndian.PutUint64(s.digits[1:], middle|Zeros)
	binary.LittleEndian.PutUint64(s.digits[9:], last|Zeros)
	form := exponent - leastPlain
	if uint(form) >= shortExponent {
		size := max(exponent, -exponent)
		s.exponent = [4]byte{'+' + byte(exponent>>63&2), '0' + byte(size/100), '0' + byte(size/10%10), '0' + byte(size%10)}
		form = shortExponent + min(size/100, 1)
	}
	return s.layOut(out, int(uint64(key)>>63), form, count)
}

// printHundredMillionths prints a double that is a decimal of at most 15 digits, and so has no shorter spelling.
func printHundredMillionths(out *[DoubleRoom]byte, minus, scaled uint64) int {
	out[0] = '-'
	whole, fraction := EightDigits(scaled/1e8), EightDigits(scaled%1e8)
	skip := uint64(bits.TrailingZeros64(whole|1<<56)) & 56
	binary.LittleEndian.PutUint64(out[minus:], (whole|Zeros)>>skip)
	n := minus + 8 - skip/8
	out[n%32] = '.'
	binary.LittleEndian.PutUint64(out[n%32+1:], fraction|Zeros)
	n += 9 - uint64(bits.LeadingZeros64(fraction|1))/8
	out[n%32] = ','
	return int(n) + 1
}

// shortest returns the fewest digits that read back as f, padded with zeros to 17, and the power of
// ten of the first. As in Giulietti's Schubfach, f is scaled until the numbers that round to it span
// between a tenth and one. If they include an integer it is the answer, and otherwise the nearest tenth is.
func shortest(f float64) (digits uint64, exponent int, sure bool) {
	const log10Of2 = 315653 // times 2^20
	scale := ^((int(math.Float64bits(f)>>52) - 1075) * log10Of2 >> 20)
	if uint(scale+PowerReach) >= uint(len(Powers)) {
		return 0, 0, f == 0
	}
	power := Powers[scale+PowerReach]
	whole := math.RoundToEven(f * power.High)
	rest := math.FMA(f, power.Low, math.FMA(f, power.High, -whole))
	carry := math.RoundToEven(rest)
	rest -= carry
	tenths, reach := math.RoundToEven(10*rest), HalfGap(f)*power.High
	last, tied := int64(tenths), math.Abs(10*rest-tenths) > 0.5-Margin
	if math.Float64bits(f)<<12 == 0 { // below a power of two the doubles are twice as dense
		reach, tied = reach/2, true
	}
	if math.Abs(rest) < reach {
		last, tied = 0, false
	}
	digits, exponent = uint64(int64(whole+carry)*10+last), doubleDigits-2-scale
	if digits < 1e16 {
		digits, exponent = digits*10, exponent-1
	}
	return digits, exponent, !tied && math.Abs(math.Abs(rest)-reach) >= Margin
}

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
