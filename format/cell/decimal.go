package cell

import (
	"bytes"
	"math"
	"strconv"

	"example.com/tablefs/format/types"
)

// DoubleDigits is how many digits survive any trip through a DOUBLE.
const DoubleDigits = 15

// Decimal is the magnitude digits / 10^scale, exactly as written.
type Decimal struct {
	digits  [64]byte // without leading zeros
	Count   int
	Scale   int // negative after a large exponent
	marked  bool
	grouped bool

	// Evidence and conversion both ask for these, and they are costly.
	rounded, judged bool
	nearest         float64
	judgement       Fidelity
}

// parse reads digits with thousands separators and a decimal mark.
func (d *Decimal) parse(body []byte, mark byte) bool {
	d.Count, d.Scale, d.marked, d.grouped = 0, 0, false, false
	d.rounded, d.judged = false, false
	if len(body) > len(d.digits) {
		return false
	}
	first, rest := cutRun(body, isDigit)
	d.push(first)
	if len(rest) > 0 && rest[0] != mark {
		if len(first) == 0 || len(first) > 3 || first[0] == '0' {
			return false
		}
		if rest, d.grouped = d.pushGroups(rest, len(first)); !d.grouped {
			return false
		}
	}
	if len(rest) == 0 {
		return true
	}
	fraction, after := cutRun(rest[1:], isDigit)
	d.push(fraction)
	d.Scale, d.marked = len(fraction), true
	return rest[0] == mark && len(after) == 0
}

// pushGroups reads groups of three, or India's pairs before a last three.
func (d *Decimal) pushGroups(text []byte, leading int) (rest []byte, ok bool) {
	separator := string(text[:separatorLen(text)])
	var group []byte
	pairs, triples := 0, 0
	for skip(&text, separator) {
		group, text = cutRun(text, isDigit)
		d.push(group)
		switch {
		case len(group) == 3:
			triples++
		case len(group) == 2 && triples == 0 && leading <= 2 && separator == ",":
			pairs++
		default:
			return nil, false
		}
	}
	return text, triples == 1 || triples > 1 && pairs == 0
}

func (d *Decimal) push(digits []byte) {
	for d.Count == 0 && len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	d.Count += copy(d.digits[d.Count:], digits)
}

// Whole counts the digits before the mark; 0.5 has one.
func (d *Decimal) Whole() int {
	if d.Count == 0 {
		return 1
	}
	return max(d.Count-d.Scale, 1)
}

func (d *Decimal) significant() []byte {
	n := d.Count
	for n > 0 && d.digits[n-1] == '0' {
		n--
	}
	return d.digits[:n]
}

// Significant counts the digits without the zeros at either end.
func (d *Decimal) Significant() int { return len(d.significant()) }

// HasFraction reports whether any digit after the mark is not zero.
func (d *Decimal) HasFraction() bool { return d.Count > 0 && d.Count-len(d.significant()) < d.Scale }

// FitsInt64 reports whether a BIGINT has room for so many whole digits.
func (d *Decimal) FitsInt64(negative bool) bool {
	if d.Whole() < 19 {
		return true
	}
	value, ok := d.Scaled(0, negative)
	return ok && value.High == 0
}

// Scaled returns the number times 10^scale, unless that would drop a digit.
func (d *Decimal) Scaled(scale int, negative bool) (types.Value, bool) {
	digits := d.significant()
	zeros := d.Count - len(digits) + scale - d.Scale
	if len(digits) == 0 {
		return types.Value{}, true
	}
	if zeros < 0 || len(digits)+zeros > types.MaxPrecision {
		return types.Value{}, false
	}
	var x types.Int128
	if len(digits) <= 18 {
		x = types.Int128Of(int64(atoi(digits)))
	} else {
		x, _, _ = types.ParseDecimal(digits)
	}
	x, _ = x.Mul(types.Pow10(zeros))
	if negative {
		x = x.Neg()
	}
	return x.Value(), true
}

// Float returns the nearest DOUBLE, and false if the number is out of range.
func (d *Decimal) Float(negative bool) (float64, bool) {
	const exactPowers = 22
	switch {
	case d.rounded:
	case d.Count <= DoubleDigits && d.Scale >= 0 && d.Scale <= exactPowers: // one division of exact numbers rounds correctly
		d.nearest, d.rounded = float64(atoi(d.digits[:d.Count]))/math.Pow10(d.Scale), true
	default:
		var buf [len(d.digits) + 8]byte
		text := append(append(append(buf[:0], '0'), d.digits[:d.Count]...), 'e')
		d.nearest, _ = strconv.ParseFloat(string(strconv.AppendInt(text, int64(-d.Scale), 10)), 64)
		d.rounded = true
	}
	inRange := !math.IsInf(d.nearest, 0) && (d.nearest != 0 || d.Count == 0)
	if negative {
		return -d.nearest, inRange
	}
	return d.nearest, inRange
}

// Fidelity is how well a DOUBLE would keep a number.
type Fidelity uint8

// The degrees of fidelity. A column has the greatest of its numbers'.
const (
	Exact     Fidelity = iota // it prints back as the same number
	Overprint                 // it is what some DOUBLE gives when printed with needless digits, perhaps by chance
	Noisy                     // and that DOUBLE is a short number, so it is no chance: 0.10000000000000001
	Lossy
)

// Fidelity judges the number.
func (d *Decimal) Fidelity() Fidelity {
	if !d.judged {
		d.judgement, d.judged = d.judge(), true
	}
	return d.judgement
}

func (d *Decimal) judge() Fidelity {
	const safeExponent = 200
	digits := d.significant()
	if len(digits) <= DoubleDigits && max(d.Scale, -d.Scale) < safeExponent {
		return Exact
	}
	f, ok := d.Float(false)
	var buf [80]byte
	switch shortest := appendDigits(buf[:0], f, -1); {
	case !ok:
		return Lossy
	case f == 0 || bytes.Equal(shortest, digits):
		return Exact
	case !bytes.Equal(appendDigits(shortest[len(shortest):], f, len(digits)-1), digits):
		return Lossy
	case len(shortest) < DoubleDigits:
		return Noisy
	}
	return Overprint
}

// appendDigits prints the digits of a number that is not negative, with so many after the first.
func appendDigits(dst []byte, f float64, precision int) []byte {
	mantissa, _, _ := bytes.Cut(strconv.AppendFloat(dst, f, 'e', precision, 64), []byte("e"))
	return append(mantissa[:1], mantissa[min(2, len(mantissa)):]...)
}
