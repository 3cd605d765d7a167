package sqlfilter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/format/types"
)

func prepareStrptime(args []Expr, _ *Clock) (types.Type, kernel, error) {
	format, err := parseTimeFormat(args[1])
	result := types.Timestamp
	if slices.ContainsFunc(format, func(d directive) bool { return d.field == offsetField }) {
		result = types.TimestampTZ
	}
	if slices.ContainsFunc(format, func(d directive) bool { return d.field >= isoWeekField }) {
		err = errors.New("reading a week's number is not supported; use a format with a month and a day")
	}
	return types.Of(result), func(c *call) error {
		return c.eachRow(func(row int) (types.Value, error) {
			text := string(c.args[0].Bytes(row))
			x, ok := readTime(format, text)
			if !ok || x < types.MinTimestamp || x > types.MaxTimestamp {
				return types.Value{}, fmt.Errorf("%.80q is not a time in that format", text)
			}
			return types.Value{Int: x}, nil
		})
	}, err
}

func readTime(format []directive, text string) (int64, bool) {
	fields := [timeFields]int{yearField: 1900, monthField: 1, dayField: 1}
	var seen [timeFields]bool
	text = strings.TrimSpace(text)
	for _, d := range format {
		var ok bool
		if fields[d.field], text, ok = d.read(text); !ok {
			return 0, false
		}
		seen[d.field] = true
	}
	if short := fields[shortYearField]; seen[shortYearField] {
		fields[yearField] = 1900 + short + 100*int(bit(short < 69))
	}
	if seen[hour12Field] {
		fields[hourField] = fields[hour12Field]
	}
	hour := fields[hourField]
	if seen[afternoonField] {
		hour = hour%12 + 12*fields[afternoonField]
	}
	date, ok := types.DateOf(fields[yearField], fields[monthField], fields[dayField])
	if seen[dayOfYearField] {
		date = firstOfMonth(fields[yearField], 1) + int64(fields[dayOfYearField]) - 1
		ok = ok && midnight(date).Year() == fields[yearField]
	}
	ok = ok && text == "" && hour < 24 && fields[minuteField] < 60 && fields[secondField] < 60 &&
		(fields[hourField] <= 12 || !seen[afternoonField] && !seen[hour12Field])
	seconds := (hour*60+fields[minuteField]-fields[offsetField])*60 + fields[secondField]
	return date*types.MicrosPerDay + int64(seconds*1e6+fields[milliField]*1e3+fields[microField]), ok
}

var offsetText = regexp.MustCompile(`^(?:Z|([-+])([01]\d|2[0-3])(?::?([0-5]\d))?)`)

func (d directive) read(text string) (n int, rest string, ok bool) {
	switch {
	case d.field == noField:
		rest, ok = skipPlain(text, d.text)
		return 0, rest, ok
	case d.names != nil:
		for n := range d.names {
			if name := d.name(n); len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
				return n, text[len(name):], true
			}
		}
		return 0, text, false
	case d.field == offsetField:
		m := offsetText.FindStringSubmatch(text)
		if m == nil {
			return 0, text, false
		}
		hours, _ := strconv.Atoi(m[1] + m[2]) // What is left out is zero.
		minutes, _ := strconv.Atoi(m[1] + m[3])
		return hours*60 + minutes, text[len(m[0]):], true
	}
	digits := 0
	for ; digits < min(d.width, len(text)) && text[digits]-'0' <= 9; digits++ {
		n = n*10 + int(text[digits]-'0')
	}
	if d.field == milliField || d.field == microField {
		n *= int(types.Pow10(d.width - digits).Lo)
	}
	return n, text[digits:], digits > 0
}

// skipPlain passes over a format's plain text, in which a space stands for any run of spaces.
func skipPlain(text, plain string) (rest string, ok bool) {
	for plain != "" {
		switch {
		case text == "" || text[0] != plain[0]:
			return text, false
		case plain[0] == ' ':
			text, plain = strings.TrimLeft(text, " "), strings.TrimLeft(plain, " ")
		default:
			text, plain = text[1:], plain[1:]
		}
	}
	return text, true
}
