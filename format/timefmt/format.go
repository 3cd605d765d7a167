// Package timefmt prints and reads dates and times in a format that the user gives. It serves
// strftime and strptime in SQL, and the date_format of both inputs and outputs.
package timefmt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// field is one number that a format can print or read.
type field uint8

const (
	noField field = iota
	yearField
	shortYearField
	monthField
	dayField
	hourField
	hour12Field
	afternoonField
	minuteField
	secondField
	fractionField // in microseconds
	offsetField   // in minutes
	dayOfYearField
	// The rest follow from the date, so reading them settles nothing.
	weekdayField
	isoWeekdayField
	isoWeekField
	isoYearField
	sundayWeekField
	mondayWeekField
	fieldCount
)

// directive is a piece of a format: plain text, or a field in digits or by name.
type directive struct {
	text  string // of an offset, what parts its hours from its minutes
	field field
	width int // in digits, or the letters of a short name
	pad   byte
	names []string
}

func digits(f field, width int) directive { return directive{field: f, width: width, pad: '0'} }

func (d directive) name(n int) string {
	if name := d.names[n]; d.width > 0 && len(name) > d.width {
		return name[:d.width]
	}
	return d.names[n]
}

// directives has what may follow a percent sign.
var directives = map[string]directive{
	"Y": digits(yearField, 4), "y": digits(shortYearField, 2), "m": digits(monthField, 2),
	"d": digits(dayField, 2), "e": {field: dayField, width: 2, pad: ' '}, "j": digits(dayOfYearField, 3),
	"H": digits(hourField, 2), "I": digits(hour12Field, 2), "M": digits(minuteField, 2),
	"S": digits(secondField, 2), "g": digits(fractionField, 3), "f": digits(fractionField, 6),
	"w": digits(weekdayField, 1), "u": digits(isoWeekdayField, 1), "V": digits(isoWeekField, 2),
	"G": digits(isoYearField, 4), "U": digits(sundayWeekField, 2), "W": digits(mondayWeekField, 2),
	"B": {field: monthField, names: englishMonths}, "b": {field: monthField, names: englishMonths, width: 3},
	"A": {field: weekdayField, names: englishWeekdays}, "a": {field: weekdayField, names: englishWeekdays, width: 3},
	"p": {field: afternoonField, names: []string{"AM", "PM"}},
	"z": {field: offsetField, width: 2, text: ":"}, ":z": {field: offsetField, width: 4, text: ":"}, "%": {text: "%"},
}

var shorthands = strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%F", "%Y-%m-%d",
	"%X", "%H:%M:%S", "%T", "%H:%M:%S", "%h", "%b")

// letters has the directive for each run of letters in Java's notation. Z is as people mean it, the letter.
var letters = map[string]string{
	"yyyy": "%Y", "YYYY": "%Y", "yy": "%y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m",
	"dd": "%d", "DD": "%d", "d": "%-d", "EEEE": "%A", "EEE": "%a", "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I",
	"mm": "%M", "ss": "%S", "SSS": "%g", "SSSSSS": "%f", "a": "%p", "XXX": "%:z", "T": "T", "Z": "Z",
}

// Format is a compiled format. It is safe for concurrent use.
type Format struct {
	directives []directive
	has        [fieldCount]bool
	// forFiles is set for a date_format, which decides what a cell is and so must not match by accident.
	forFiles bool
}

// Strftime compiles the format of a SQL function.
func Strftime(pattern string) (*Format, error) {
	f := new(Format)
	for text := shorthands.Replace(pattern); text != ""; {
		plain, rest, found := strings.Cut(text, "%")
		if plain != "" {
			f.directives = append(f.directives, directive{text: plain})
		}
		if !found {
			break
		}
		rest, unpadded := strings.CutPrefix(rest, "-")
		name := rest[:min(1, len(rest))]
		if strings.HasPrefix(rest, ":z") {
			name = ":z"
		}
		d, known := directives[name]
		if !known {
			return nil, fmt.Errorf("%%%.1s is not supported in a format; write the likes of '%%Y-%%m-%%d %%H:%%M:%%S'", rest)
		}
		if unpadded {
			d.pad = 0
		}
		f.directives, f.has[d.field], text = append(f.directives, d), true, rest[len(name):]
	}
	return f, nil
}

// DateFormat compiles a date_format, which is written as %d.%m.%Y or as dd.MM.yyyy.
func DateFormat(value string) (f *Format, err error) {
	pattern := value
	if !strings.Contains(value, "%") {
		pattern, err = fromLetters(value)
	}
	if err == nil {
		f, err = Strftime(pattern)
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("date_format %q has an unknown field: %v", value, err)
	}
	if !slices.Contains(f.has[yearField:], true) || f.has[minuteField] && !f.HasClock() {
		return nil, fault.Invalid.Errorf("date_format cannot be %q; write it as in %%d.%%m.%%Y or dd.MM.yyyy, where %%M and mm are minutes", value)
	}
	for i, d := range f.directives {
		if d.field == offsetField && d.width == 2 {
			f.directives[i] = directive{field: offsetField, width: 4} // as in C, where SQL has a shorter form
		}
	}
	f.forFiles = true
	return f, nil
}

var words = regexp.MustCompile(`'[^']*'|[A-Za-z]+`)

// InputFormat is DateFormat, except that a word which is not made of fields stands for itself, as in HH:mm Uhr.
// A misspelt field can do no harm there, since no cell will match it.
func InputFormat(value string) (*Format, error) {
	if strings.Contains(value, "%") {
		return DateFormat(value)
	}
	return DateFormat(words.ReplaceAllStringFunc(value, func(word string) string {
		if _, err := fromLetters(word); err != nil {
			return "'" + word + "'"
		}
		return word
	}))
}

func fromLetters(text string) (string, error) {
	var pattern strings.Builder
	for quoted := false; text != ""; {
		run := text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
		switch directive, known := letters[run]; {
		case text[0] == '\'':
			quoted, run = !quoted, "'"
		case quoted || !isLetter(text[0]):
			run = text[:1]
			pattern.WriteString(run)
		case known:
			pattern.WriteString(directive)
		default:
			return "", fmt.Errorf("%s is not supported; write the likes of dd.MM.yyyy HH:mm, with other letters in single quotes", run)
		}
		text = text[len(run):]
	}
	return pattern.String(), nil
}

// HasClock reports whether the format has an hour.
func (f *Format) HasClock() bool { return f.has[hourField] || f.has[hour12Field] }

// HasDate reports whether the format tells which day it is.
func (f *Format) HasDate() bool {
	return (f.has[yearField] || f.has[shortYearField]) && (f.has[monthField] && f.has[dayField] || f.has[dayOfYearField])
}

// HasShortYear reports whether the format leaves out the century.
func (f *Format) HasShortYear() bool { return f.has[shortYearField] && !f.has[yearField] }

// HasWeek reports whether the format has a week's number, which cannot be read.
func (f *Format) HasWeek() bool { return slices.Contains(f.has[isoWeekField:], true) }

// Kind is the type that holds all that the format has.
func (f *Format) Kind() types.Kind {
	switch {
	case f.has[offsetField]:
		return types.TimestampTZ
	case f.HasClock():
		return types.Timestamp
	}
	return types.Date
}

// Leads reports whether the format starts with the number of the day, or of the month.
func (f *Format) Leads() (day, month bool) {
	first := f.directives[0]
	return first.field == dayField, first.field == monthField && first.names == nil
}

func isLetter(b byte) bool { return b|0x20-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' <= 9 }
