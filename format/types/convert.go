package types

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Convertible reports whether Convert can take any value from one type to the other.
func Convertible(from, to Type) bool {
	numeric := func(t Type) bool { return t.IsNumber() || t.Kind == Boolean }
	return from.Kind == Null || from.IsString() || to.IsString() || from == to ||
		from.IsNested() && to.IsNested() && (from.Kind == Array) == (to.Kind == Array) ||
		numeric(from) && numeric(to) || from.IsTime() && to.IsTime()
}

// Convert is SQL's CAST. It rounds a number to the scale of the target, drops
// the time from a DATE, and fails on a value that is out of range. Inside a
// nested value it rounds nothing.
func Convert(v Value, from, to Type) (Value, error) {
	if v.Null || from == to {
		return v, nil
	}
	if !Convertible(from, to) {
		return Value{}, fmt.Errorf("a %s cannot be cast to %s", from, to)
	}
	if to.IsNested() || to.Kind == Binary {
		return Parse(to, v.Text)
	}
	converted, ok := convert(v, from, to)
	if !ok || !to.Holds(converted) {
		return Value{}, notA(to, Text(from, v))
	}
	return converted, nil
}

func convert(v Value, from, to Type) (Value, bool) {
	switch {
	case to.IsText():
		return Value{Text: Text(from, v)}, true
	case from.IsText() && to.Kind == Boolean:
		return textToBoolean(v.Text)
	case from.IsText():
		return convertText(strings.TrimSpace(v.Text), to)
	case to.IsTime():
		return convertTime(v.Int, from.Kind, to.Kind), true
	case to.Kind == Boolean:
		return BoolValue(v != Value{} && (from.Kind != Double || v.Int != NegativeZeroKey)), true
	case to.Kind == Double:
		return FloatValue(DecimalFloat(v, int(from.Scale))), true
	case from.Kind == Double:
		return floatToExact(v.Float(), to)
	}
	scaled, ok := v.Int128().Rescale(int(from.Scale), int(to.Scale))
	return scaled.Value(), ok
}

func convertText(text string, to Type) (Value, bool) {
	if v, ok := parse(to, text); ok {
		return v, true
	}
	if to.IsTime() {
		return textToTime(text, to.Kind)
	}
	if unscaled, scale, ok := ParseDecimal(text); ok {
		return convert(unscaled.Value(), DecimalOf(MaxPrecision, scale), to)
	}
	if f, ok := parse(Of(Double), text); ok && to.IsExact() {
		return textToExact(text, f.Float(), to)
	}
	return Value{}, false
}

// textToExact keeps the digits of the text that the float nearest to it has lost.
func textToExact(text string, nearest float64, to Type) (Value, bool) {
	if nearest == 0 { // Its exponent may be of any size.
		return Value{}, true
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return Value{}, false
	}
	unscaled, _, ok := ParseDecimal(exact.FloatString(int(to.Scale)))
	return unscaled.Value(), ok
}

func textToBoolean(text string) (Value, bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return BoolValue(true), true
	case "false", "f", "no", "n", "0":
		return BoolValue(false), true
	}
	return Value{}, false
}

// textToTime takes the day and the time as written. Only a TIMESTAMPTZ heeds an offset.
func textToTime(text string, to Kind) (Value, bool) {
	micros, kind, ok := ParseTime(text)
	if !ok {
		text = PadTime(text)
		micros, kind, ok = ParseTime(text)
	}
	if ok && kind == TimestampTZ && to != TimestampTZ {
		const dateLength = len("YYYY-MM-DD ")
		micros, _, ok = ParseTime(text[:dateLength+strings.IndexAny(text[dateLength:], " +-ZU")])
	}
	return convertTime(micros, Timestamp, to), ok
}

// looseTime wants all four digits of the year, since 24-1-5 could be in any order.
var looseTime = regexp.MustCompile(`^(\d{4})([-/])(\d\d?)([-/])(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?))?([-+. ZU].*)?)?$`)

// PadTime respells the likes of 2024/1/5 3:04 in ISO 8601, and leaves other text alone.
func PadTime(text string) string {
	m := looseTime.FindStringSubmatch(text)
	if m == nil || m[2] != m[4] {
		return text
	}
	padded := fmt.Sprintf("%s-%02s-%02s", m[1], m[3], m[5])
	if m[6] != "" {
		padded += fmt.Sprintf(" %02s:%02s", m[6], m[7])
	}
	if m[8] != "" {
		padded += fmt.Sprintf(":%02s", m[8])
	}
	return padded + m[9]
}

func convertTime(x int64, from, to Kind) Value {
	if from == Date {
		x *= MicrosPerDay
	}
	if to == Date {
		x, _ = SplitTimestamp(x)
	}
	return Value{Int: x}
}

// DecimalFloat returns the float nearest to a decimal of the given scale.
func DecimalFloat(v Value, scale int) float64 {
	// One division rounds correctly while both operands are exact floats.
	if v.High == 0 && v.Int >= -1<<53 && v.Int <= 1<<53 && scale <= 22 {
		return float64(v.Int) / math.Pow10(scale)
	}
	f, _ := strconv.ParseFloat(Text(DecimalOf(MaxPrecision, scale), v), 64)
	return f
}

func floatToExact(f float64, to Type) (Value, bool) {
	if to.IsInteger() {
		f = math.RoundToEven(f)
		return Value{Int: int64(f)}, f >= -1<<63 && f < 1<<63
	}
	// Going through the shortest text keeps 0.1 from turning into 0.1000000000000000055.
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if _, fraction, _ := strings.Cut(text, "."); len(fraction) > int(to.Scale) {
		text = strconv.FormatFloat(RoundFloat(f, int(to.Scale), math.Round), 'f', -1, 64)
	}
	return textToExact(text, f, to)
}

// RoundFloat keeps some decimal places, which may be negative, given a way to round to a whole number.
// Casts and SQL's round share it, so that they agree on a value that is all but a tie.
func RoundFloat(f float64, places int, whole func(float64) float64) float64 {
	unit := math.Pow10(max(places, -places))
	rounded := whole(f*unit) / unit
	if places < 0 {
		rounded = whole(f/unit) * unit
	}
	switch {
	case places < 0 && math.IsInf(unit, 0):
		return 0
	case math.IsInf(rounded, 0) || math.IsNaN(rounded):
		return f
	}
	return rounded
}
