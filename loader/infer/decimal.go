package infer

import (
	"bytes"
	"math"
	"strconv"

	"example.com/tablefs/format/types"
)

// doubleDigits is how many digits survive any trip through a DOUBLE.
const doubleDigits = 15

// decimal is the magnitude digits / 10^scale, exactly as written.
type decimal struct {
	digits  [64]byte // without leading zeros
	count   int
	scale   int // negative after a large exponent
	marked  bool
	grouped bool

	// Evidence and conversion both ask for these, and they are costly.
	rounded, judged bool
	nearest         float64
	judgement       fidelity
}

// parse reads digits with thousands separators and a decimal mark.
func (d *decimal) parse(body []byte, mark byte) bool {
	d.count, d.scale, d.marked, d.grouped = 0, 0, false, false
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
	d.scale, d.marked = len(fraction), true
	return rest[0] == mark && len(after) == 0
}

// pushGroups reads groups of three, or India's pairs before a last three.
func (d *decimal) pushGroups(text []byte, leading int) (rest []byte, ok bool) {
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

func (d *decimal) push(digits []byte) {
	for d.count == 0 && len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	d.count += copy(d.digits[d.count:], digits)
}

// whole counts the digits before the mark; 0.5 has one.
func (d *decimal) whole() int {
	if d.count == 0 {
		return 1
	}
	return max(d.count-d.scale, 1)
}

func (d *decimal) significant() []byte {
	n := d.count
	for n > 0 && d.digits[n-1] == '0' {
		n--
	}
	return d.digits[:n]
}

func (d *decimal) fitsInt64(negative bool) bool {
	if d.whole() < 19 {
		return true
	}
	value, ok := d.scaled(0, negative)
	return ok && value.High == 0
}

// scaled returns the number times 10^scale, unless that would drop a digit.
func (d *decimal) scaled(scale int, negative bool) (types.Value, bool) {
	digits := d.significant()
	zeros := d.count - len(digits) + scale - d.scale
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

// float returns the nearest DOUBLE, and false if the number is out of range.
func (d *decimal) float(negative bool) (float64, bool) {
	if !d.rounded {
		var buf [len(d.digits) + 8]byte
		text := append(append(append(buf[:0], '0'), d.digits[:d.count]...), 'e')
		d.nearest, _ = strconv.ParseFloat(string(strconv.AppendInt(text, int64(-d.scale), 10)), 64)
		d.rounded = true
	}
	inRange := !math.IsInf(d.nearest, 0) && (d.nearest != 0 || d.count == 0)
	if negative {
		return -d.nearest, inRange
	}
	return d.nearest, inRange
}

// fidelity is how well a DOUBLE would keep a number.
type fidelity uint8

const (
	exact     fidelity = iota // it prints back as the same number
	overprint                 // it is a DOUBLE printed with needless digits, as 0.10000000000000001
	lossy
)

func (d *decimal) fidelity() fidelity {
	if !d.judged {
		d.judgement, d.judged = d.judge(), true
	}
	return d.judgement
}

func (d *decimal) judge() fidelity {
	const safeExponent = 200
	digits := d.significant()
	if len(digits) <= doubleDigits && max(d.scale, -d.scale) < safeExponent {
		return exact
	}
	f, ok := d.float(false)
	switch {
	case !ok:
		return lossy
	case f == 0 || printsAs(f, -1, digits):
		return exact
	case printsAs(f, len(digits)-1, digits):
		return overprint
	}
	return lossy
}

func printsAs(f float64, precision int, digits []byte) bool {
	var buf [80]byte
	mantissa, _, _ := bytes.Cut(strconv.AppendFloat(buf[:0], f, 'e', precision, 64), []byte("e"))
	return mantissa[0] == digits[0] && bytes.Equal(mantissa[min(2, len(mantissa)):], digits[1:])
}
