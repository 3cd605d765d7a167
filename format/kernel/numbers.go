package kernel

import (
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// Shape describes how a number is written: its size in the low bits, and the flags below. That of an empty cell is 0.
type Shape uint32

// Sizes is how many sizes there are. From its lowest bit, a size is the digits after the mark (5 bits);
// those before it, or else the exponent, within exponentReach, plus exponentBase (7 bits); and the length modulo 4.
const Sizes = 1 << 14

const (
	exponentReach = 47 // beyond the digits of any DECIMAL
	exponentBase  = 80
	longestNumber = 31
	mostDigits    = 19
)

// The flags of a Shape.
const (
	Present      Shape = Sizes << iota
	Negative           // has a minus
	Marked             // has a decimal mark that cannot be anything else
	Ambiguous          // has one that might separate thousands, as 1.250 has
	Scientific         // has an exponent
	Huge               // is beyond an int64, by its exponent
	MayOverprint       // perhaps the nearest double has a shorter spelling
	MayLose            // perhaps the nearest double does not give back these digits
	Tied               // is too near halfway between two doubles for its key to be trusted
	Declined           // is not a plain number; nothing else is known
)

// Size is the shape without its flags.
func (s Shape) Size() uint32 { return uint32(s % Sizes) }

// Scale is the number of digits after the mark.
func (s Shape) Scale() int { return int(s % 32) }

// NumberGroup is the most cells that Numbers takes at once.
const NumberGroup = 64

// Numbers is a group of cells read as numbers: a minus, up to 19 digits with a mark between two of
// them, and after one whole digit an exponent, each but the digits optional.
type Numbers struct {
	Keys   [NumberGroup]int64  // of the nearest doubles
	Digits [NumberGroup]uint64 // without the sign, the mark and the exponent
	Shapes [NumberGroup]Shape
}

// Parse reads the first NumberGroup spans, or all if there are fewer.
func (n *Numbers) Parse(spans []vector.Span, data []byte, mark byte) {
	spans = spans[:min(len(spans), NumberGroup)]
	done := 0
	if simd.AVX512 && len(data) >= 8 {
		if done = vectorised(len(spans), 8); done > 0 {
			parseNumbersWide(n, spans[:done], data, mark)
		}
	}
	for i := done; i < len(spans); i++ {
		n.Keys[i], n.Digits[i], n.Shapes[i] = ParseNumber(data[spans[i].Start:spans[i].End], mark)
	}
}

// ParseNumber is Numbers.Parse for one cell.
func ParseNumber(text []byte, mark byte) (key int64, digits uint64, shape Shape) {
	if len(text) == 0 {
		return 0, 0, 0
	}
	minus := flag(text[0] == '-', 1)
	body := text[minus:]
	digits, whole := AppendDigits(0, body)
	if whole == 0 || whole > mostDigits || len(text) > longestNumber || whole > 1 && body[0] == '0' {
		return 0, 0, Declined
	}
	rest, scale := body[whole:], 0
	if len(rest) > 0 && rest[0] == mark {
		if digits, scale = AppendDigits(digits, rest[1:]); scale == 0 || whole+scale > mostDigits && overflows(body[:whole+1+scale], mark) {
			return 0, 0, Declined
		}
		rest = rest[1+scale:]
	}
	place, exponent := whole, 0
	if len(rest) > 0 {
		var ok bool
		if exponent, ok = parseExponent(rest, scale > 0); !ok || whole > 1 || body[0] == '0' && exponent != 0 {
			return 0, 0, Declined
		}
		place, shape = exponentBase+max(min(exponent, exponentReach), -exponentReach), Scientific
	}
	if scale == 3 && whole <= 3 && len(rest) == 0 && body[0] != '0' {
		shape |= Ambiguous
	} else {
		shape |= flag(scale > 0, Marked)
	}
	f, doubts := Nearest(digits, exponent-scale)
	if f == 1<<63 || f > 1<<63 && len(rest) == 0 {
		return 0, 0, Declined
	}
	shape |= Present | minus*Negative | doubts | flag(f >= 1<<63, Huge) | Shape(len(text)%4<<12|place<<5|scale)
	return types.FloatKey(f) ^ -int64(minus), digits, shape
}

// overflows reports whether more than mostDigits follow the leading zeros.
func overflows(number []byte, mark byte) bool {
	count := 0
	for _, b := range number {
		if b != mark && (count > 0 || b != '0') {
			count++
		}
	}
	return count > mostDigits
}

// parseExponent wants a sign unless the number has a mark, since 12E3 is more often a code.
func parseExponent(text []byte, marked bool) (exponent int, ok bool) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0, false
	}
	negative := text[1] == '-'
	signed := negative || text[1] == '+'
	text = text[1+flag(signed, 1):]
	size, count := AppendDigits(0, text)
	if exponent = int(size); negative {
		exponent = -exponent
	}
	return exponent, count == len(text) && count >= 1 && count <= 3 && (signed || marked)
}

// Nearest rounds digits * 10^exponent, for up to 19 digits, and says which of MayOverprint, MayLose, Tied and Declined hold.
func Nearest(digits uint64, exponent int) (f float64, doubts Shape) {
	if uint(exponent+PowerReach) >= uint(len(Powers)) {
		return 0, Declined
	}
	if digits < 1e15 && exponent <= 0 && exponent >= -22 { // both operands are exact
		return float64(int64(digits)) / Powers[PowerReach-exponent].High, 0
	}
	power, high := Powers[exponent+PowerReach], float64(digits)
	product := float64(high * power.High) // the conversion keeps the compiler from fusing
	rest := math.FMA(high, power.Low, math.FMA(high, power.High, -product))
	rest = math.FMA(float64(int64(digits-uint64(high))), power.High, rest)
	f = product + rest
	excess := product - f + rest
	doubts = flag(math.FMA(excess, 1+Margin, f) != f, Tied|MayOverprint|MayLose)
	if digits < 1e15 { // any double keeps so few
		return f, doubts
	}
	// Dropping the last digit would leave a number this far from f, in units of that digit.
	below := float64(int64(digits%10)) - excess/power.High
	shorter := min(below, 10-below)*power.High < HalfGap(f)*(1+Margin)
	return f, doubts | flag(shorter, MayOverprint) | flag(math.Abs(excess) > (0.5-Margin)*power.High, MayLose)
}

// flag compiles without a branch, which random data would mispredict.
func flag(set bool, value Shape) Shape {
	if set {
		return value
	}
	return 0
}
