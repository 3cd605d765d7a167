package sqlfilter

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/tablefs/format/types"
)

// timeField is one number that a format can print or read.
type timeField uint8

const (
	noField timeField = iota
	yearField
	shortYearField
	monthField
	dayField
	hourField
	hour12Field
	afternoonField
	minuteField
	secondField
	milliField
	microField
	offsetField // in minutes
	dayOfYearField
	// The rest follow from the date, so reading them settles nothing.
	weekdayField
	isoWeekdayField
	isoWeekField
	isoYearField
	sundayWeekField
	mondayWeekField
	timeFields
)

// directive is a piece of a format: plain text, or a field in digits or by name.
type directive struct {
	text     string
	field    timeField
	width    int
	unpadded bool
	names    []string
}

var (
	monthNames   = strings.Fields("- January February March April May June July August September October November December")
	weekdayNames = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
)

var directives = map[byte]directive{
	'Y': {field: yearField, width: 4}, 'y': {field: shortYearField, width: 2}, 'm': {field: monthField, width: 2},
	'd': {field: dayField, width: 2}, 'j': {field: dayOfYearField, width: 3},
	'H': {field: hourField, width: 2}, 'I': {field: hour12Field, width: 2}, 'M': {field: minuteField, width: 2},
	'S': {field: secondField, width: 2}, 'g': {field: milliField, width: 3}, 'f': {field: microField, width: 6},
	'w': {field: weekdayField, width: 1}, 'u': {field: isoWeekdayField, width: 1},
	'V': {field: isoWeekField, width: 2}, 'G': {field: isoYearField, width: 4},
	'U': {field: sundayWeekField, width: 2}, 'W': {field: mondayWeekField, width: 2},
	'B': {field: monthField, names: monthNames}, 'b': {field: monthField, names: monthNames, width: 3},
	'A': {field: weekdayField, names: weekdayNames}, 'a': {field: weekdayField, names: weekdayNames, width: 3},
	'p': {field: afternoonField, names: []string{"AM", "PM"}},
	'z': {field: offsetField}, '%': {text: "%"},
}

var shorthands = strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%F", "%Y-%m-%d",
	"%X", "%H:%M:%S", "%T", "%H:%M:%S", "%h", "%b")

func parseTimeFormat(arg Expr) (format []directive, err error) {
	value, err := fixed(arg, "the format")
	for text := shorthands.Replace(value.Text); text != ""; {
		plain, rest, found := strings.Cut(text, "%")
		if format = append(format, directive{text: plain}); !found {
			break
		}
		rest, unpadded := strings.CutPrefix(rest, "-")
		d, known := directives[(rest + " ")[0]]
		if !known {
			return nil, fmt.Errorf("%%%.1s is not supported in a format; write the likes of '%%Y-%%m-%%d %%H:%%M:%%S'", rest)
		}
		d.unpadded = unpadded
		format, text = append(format, d), rest[1:]
	}
	return format, err
}

func (d directive) name(n int) string {
	if name := d.names[n]; d.width > 0 && len(name) > d.width {
		return name[:d.width]
	}
	return d.names[n]
}

func prepareStrftime(args []Expr, clock *Clock) (types.Type, kernel, error) {
	format, err := parseTimeFormat(args[1])
	z := clock.zoneOf(args[0])
	typ := args[0].Type()
	spell := func(dst []byte, x int64) []byte {
		fields := fieldsOf(time.UnixMicro(z.wall(typ, x)).UTC())
		fields[offsetField] = int(z.offset(x) / 60e6)
		for _, d := range format {
			dst = d.appendTo(dst, fields[d.field])
		}
		return dst
	}
	eachRow := textMaker(func(c *call, row int) ([]byte, error) {
		c.text = spell(c.text, c.args[0].Ints[row])
		return c.text, nil
	}).kernel
	const longestTabled = 64
	if err != nil || typ.Kind != types.Date || len(spell(nil, 0)) > longestTabled {
		return types.Of(types.String), eachRow, err
	}
	days := &dayTable[[]byte]{compute: func(date int64) []byte { return spell(nil, date) }}
	return types.Of(types.String), func(c *call) error {
		dates := c.args[0].Ints
		// The value of a null or skipped row may be no date.
		if allWithin(typ, dates) {
			if span := days.covering(dates); span != nil {
				return textMaker(func(_ *call, row int) ([]byte, error) { return span.values[dates[row]-span.first], nil }).kernel(c)
			}
		}
		return eachRow(c)
	}, nil
}

func fieldsOf(t time.Time) [timeFields]int {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	isoYear, week := t.ISOWeek()
	weekday, yearDay := int(t.Weekday()), t.YearDay()
	return [timeFields]int{
		yearField: year, shortYearField: year % 100, monthField: int(month), dayField: day, dayOfYearField: yearDay,
		hourField: hour, hour12Field: (hour+11)%12 + 1, afternoonField: hour / 12, minuteField: minute, secondField: second,
		milliField: t.Nanosecond() / 1e6, microField: t.Nanosecond() / 1e3,
		weekdayField: weekday, isoWeekdayField: (weekday+6)%7 + 1, isoWeekField: week, isoYearField: isoYear,
		sundayWeekField: (yearDay + 6 - weekday) / 7, mondayWeekField: (yearDay + 6 - (weekday+6)%7) / 7,
	}
}

func (d directive) appendTo(dst []byte, n int) []byte {
	switch {
	case d.field == noField:
		return append(dst, d.text...)
	case d.names != nil:
		return append(dst, d.name(n)...)
	case d.field == offsetField:
		minutes := max(n, -n)
		if dst = fmt.Appendf(dst, "%c%02d", "+-"[bit(n < 0)], minutes/60); minutes%60 != 0 {
			dst = fmt.Appendf(dst, ":%02d", minutes%60)
		}
		return dst
	}
	var buffer [8]byte
	digits := strconv.AppendInt(buffer[:0], int64(n), 10)
	if !d.unpadded {
		dst = append(dst, "000000"[:max(d.width-len(digits), 0)]...)
	}
	return append(dst, digits...)
}
