package types

import (
	"bytes"
	"math"
	"strconv"
)

// Text returns the canonical text of a value, which Parse reads back. Null is "".
func Text(t Type, v Value) string { return string(AppendText(nil, t, v)) }

// AppendText appends the canonical text of a value.
func AppendText(dst []byte, t Type, v Value) []byte {
	switch {
	case v.Null:
		return dst
	case t.Kind == Binary:
		return AppendBinary(dst, v.Text)
	case t.IsText():
		return append(dst, v.Text...)
	case v.High != 0:
		return appendWideDecimal(dst, v.Int128(), int(t.Scale))
	}
	return AppendInt(dst, t, v.Int)
}

// AppendInt appends the canonical text of a value that is stored as the int64 x.
func AppendInt(dst []byte, t Type, x int64) []byte {
	switch t.Kind {
	case Boolean:
		return strconv.AppendBool(dst, x != 0)
	case Double:
		return appendDouble(dst, KeyFloat(x))
	case Date:
		return appendDate(dst, x)
	case Timestamp:
		return appendTimestamp(dst, x)
	case TimestampTZ:
		return append(appendTimestamp(dst, x), "+00"...)
	}
	if t.Scale == 0 {
		return strconv.AppendInt(dst, x, 10)
	}
	magnitude := uint64(x)
	if x < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	var digits [20]byte
	return appendScaled(dst, strconv.AppendUint(digits[:0], magnitude, 10), int(t.Scale))
}

func appendWideDecimal(dst []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	const lowDigits = 19
	high, low := x.Abs().QuoRem(Pow10(lowDigits))
	var buf [2 * (lowDigits + 1)]byte
	digits := appendPadded(strconv.AppendUint(buf[:0], high.Lo, 10), low.Lo, lowDigits)
	return appendScaled(dst, bytes.TrimLeft(digits, "0"), scale)
}

func appendScaled(dst, digits []byte, scale int) []byte {
	whole := len(digits) - scale
	if scale == 0 {
		return append(dst, digits...)
	}
	if whole > 0 {
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	dst = append(dst, '0', '.')
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func appendDouble(dst []byte, f float64) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case magnitude >= 1e16 || magnitude < 1e-4 && f != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, 64), '.', '0')
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

func appendDate(dst []byte, date int64) []byte {
	year, month, day := Civil(date)
	dst = appendPair(appendPair(dst, year/100), year%100)
	return appendPair(append(appendPair(append(dst, '-'), month), '-'), day)
}

func appendTimestamp(dst []byte, micros int64) []byte {
	date, clock := SplitTimestamp(micros)
	seconds, fraction := int(clock/MicrosPerSecond), clock%MicrosPerSecond
	dst = appendPair(append(appendDate(dst, date), ' '), seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), uint64(fraction), 6), "0")
}

func appendPair(dst []byte, n int) []byte { return append(dst, '0'+byte(n/10), '0'+byte(n%10)) }

func appendPadded(dst []byte, n uint64, width int) []byte {
	dst = append(dst, make([]byte, width)...)
	for i := 1; i <= width; i, n = i+1, n/10 {
		dst[len(dst)-i] = '0' + byte(n%10)
	}
	return dst
}
