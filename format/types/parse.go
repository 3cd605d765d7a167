package types

import (
	"fmt"
	"strconv"
	"strings"
)

// Parse reads a value in its plain spelling: true or false, a number with a
// decimal point, an ISO 8601 date or time. It never rounds an exact number or a
// time: text that the type cannot hold is an error.
func Parse(t Type, text string) (Value, error) {
	if t.IsNested() {
		return parseNested(t, text)
	}
	v, ok := parse(t, text)
	if !ok || !t.Holds(v) {
		return Value{}, notA(t, text)
	}
	return v, nil
}

func notA(t Type, text string) error {
	if t.Length > 0 {
		return fmt.Errorf("%.80q is too long for %s", text, t)
	}
	return fmt.Errorf("%.80q is not a valid %s", text, t)
}

func parse(t Type, text string) (Value, bool) {
	switch {
	case t.Kind == Binary:
		return parseBinary(text)
	case t.IsString():
		return Value{Text: text}, true
	case t.Kind == Boolean:
		isTrue := strings.EqualFold(text, "true")
		return BoolValue(isTrue), isTrue || strings.EqualFold(text, "false")
	case t.Kind == Double:
		f, err := strconv.ParseFloat(text, 64)
		return FloatValue(f), err == nil && !strings.ContainsAny(text, "_xX")
	case t.IsExact():
		unscaled, scale, ok := ParseDecimal(text)
		scaled, fits := unscaled.Rescale(scale, int(t.Scale))
		back, _ := scaled.Rescale(int(t.Scale), scale)
		return scaled.Value(), ok && fits && back == unscaled
	case t.IsTime():
		micros, kind, ok := ParseTime(text)
		if t.Kind == Date {
			return Value{Int: micros / MicrosPerDay}, ok && kind != TimestampTZ && micros%MicrosPerDay == 0
		}
		return Value{Int: micros}, ok && kind <= t.Kind
	}
	return Value{}, false
}

// ParseDecimal reads a sign, digits and a fraction, each optional, as an
// unscaled integer and its scale. It fails beyond MaxPrecision digits.
func ParseDecimal[S string | []byte](text S) (unscaled Int128, scale int, ok bool) {
	i, digits, point := 0, 0, false
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		i++
	}
	for ; i < len(text); i++ {
		if text[i] == '.' && !point {
			point = true
			continue
		}
		if point {
			scale++
		}
		digit := text[i] - '0'
		if digit > 9 || scale > MaxPrecision || unscaled.Cmp(Pow10(MaxPrecision-1)) >= 0 {
			return Int128{}, 0, false
		}
		unscaled, _ = unscaled.Mul(Int128Of(10))
		unscaled, _ = unscaled.Add(Int128Of(int64(digit)))
		digits++
	}
	return unscaled.negatedIf(digits > 0 && text[0] == '-'), scale, digits > 0
}

// ParseTime reads YYYY-MM-DD, optionally followed by a space or T and a time of
// day. The kind tells how much was there: Date, Timestamp or TimestampTZ.
func ParseTime[S string | []byte](text S) (micros int64, kind Kind, ok bool) {
	const dateLength = len("YYYY-MM-DD")
	if len(text) < dateLength || text[4] != '-' || text[7] != '-' {
		return 0, Null, false
	}
	date, ok := DateOf(number(text, 0, 4), number(text, 5, 2), number(text, 8, 2))
	if len(text) == dateLength || !ok {
		return date * MicrosPerDay, Date, ok
	}
	clock, kind, ok := ParseClock(text[dateLength+1:])
	micros = date*MicrosPerDay + clock
	separated := text[dateLength] == ' ' || text[dateLength] == 'T'
	return micros, kind, ok && separated && micros >= MinTimestamp && micros <= MaxTimestamp
}

// ParseClock reads HH:MM, optional seconds and fraction, and an optional zone
// (Z, UTC, +HH, +HHMM or +HH:MM), as microseconds from midnight UTC. The kind is
// TimestampTZ if there was a zone. It fails rather than drop part of a fraction.
func ParseClock[S string | []byte](text S) (micros int64, kind Kind, ok bool) {
	hour, minute, second, i := number(text, 0, 2), number(text, 3, 2), 0, len("HH:MM")
	if hour < 0 || hour > 23 || minute < 0 || minute > 59 || text[2] != ':' {
		return 0, Null, false
	}
	if i < len(text) && text[i] == ':' {
		if second, i = number(text, i+1, 2), i+3; second < 0 || second > 59 {
			return 0, Null, false
		}
		if i < len(text) && text[i] == '.' && number(text, i+1, 1) >= 0 {
			i++
			for unit := int64(MicrosPerSecond / 10); number(text, i, 1) >= 0; i, unit = i+1, unit/10 {
				if unit == 0 && text[i] != '0' {
					return 0, Null, false
				}
				micros += unit * int64(text[i]-'0')
			}
		}
	}
	micros += int64(hour*3600+minute*60+second) * MicrosPerSecond
	if i == len(text) {
		return micros, Timestamp, true
	}
	if text[i] == ' ' {
		i++
	}
	offset, ok := parseZone(text[i:])
	return micros - int64(offset)*60*MicrosPerSecond, TimestampTZ, ok
}

func parseZone[S string | []byte](text S) (minutesEast int, ok bool) {
	if string(text) == "Z" || string(text) == "UTC" {
		return 0, true
	}
	hours, minutes := number(text, 1, 2), -1
	switch {
	case len(text) == len("+HH"):
		minutes = 0
	case len(text) == len("+HHMM"), len(text) == len("+HH:MM") && text[3] == ':':
		minutes = number(text, len(text)-2, 2)
	}
	if hours < 0 || hours > 23 || minutes < 0 || minutes > 59 {
		return 0, false
	}
	if text[0] == '-' {
		return -hours*60 - minutes, true
	}
	return hours*60 + minutes, text[0] == '+'
}

// number reads exactly width digits at a position, or returns -1.
func number[S string | []byte](text S, at, width int) (n int) {
	if at+width > len(text) {
		return -1
	}
	for i := at; i < at+width; i++ {
		if text[i]-'0' > 9 {
			return -1
		}
		n = n*10 + int(text[i]-'0')
	}
	return n
}
