package infer

import (
	"slices"
	"strings"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// DateOrder says how to read a date such as 04/06/2021. Empty means unknown.
type DateOrder string

// The values of the date_order property.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Options are the reading properties that concern values, and what is known of
// the file and its table. The zero value works everything out from the cells.
type Options struct {
	NullValues  []string // if not nil, replaces the usual null words and applies to text too
	DecimalMark byte     // '.' or ','
	DateOrder   DateOrder
	DateFormat  string         // as %d.%m.%Y or dd.MM.yyyy
	TimeZone    *time.Location // of a TIMESTAMPTZ column's cells that have no offset

	// Literal is for a file that marks its nulls and strings and has one way to write a number,
	// as JSON does. No word is null unless NullValues says so, and empty text is a value.
	Literal bool

	Delimiter  byte    // the file's field separator, which hints at its decimal mark
	Earlier    Settled // from the table's last Decision
	EmptyTable bool    // with no rows to contradict it, a declared column may take a unit

	// FitsDouble reports whether a DOUBLE would keep every value that an exact
	// column holds so far. If it is nil, the column's type alone decides.
	FitsDouble func(types.Column) bool
}

// Settled is what a table's files have proved about their conventions.
type Settled struct {
	DecimalMark byte      `json:"decimal_mark,omitempty"`
	Delimiter   byte      `json:"delimiter,omitempty"` // of the file that proved DecimalMark
	DateOrder   DateOrder `json:"date_order,omitempty"`
}

// Set applies a property, and reports whether it is one of this package's.
func (o *Options) Set(name, value string) (known bool, err error) {
	switch name {
	case "null_values":
		o.NullValues = strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '|' })
		for i, word := range o.NullValues {
			o.NullValues[i] = strings.TrimSpace(word)
		}
	case "decimal_mark":
		mark, ok := map[string]byte{".": '.', "point": '.', "dot": '.', ",": ',', "comma": ','}[strings.ToLower(value)]
		if !ok {
			return true, fault.Invalid.Errorf("decimal_mark cannot be %q; use point or comma", value)
		}
		o.DecimalMark = mark
	case "date_order":
		order := DateOrder(strings.ToLower(value))
		if !slices.Contains(orders[:], order) {
			return true, fault.Invalid.Errorf("date_order cannot be %q; use dmy or mdy", value)
		}
		o.DateOrder = order
	case "time_zone":
		o.TimeZone, err = loadZone(value)
		return true, err
	case "date_format":
		if _, err := newLayout(value); err != nil {
			return true, err
		}
		o.DateFormat = value
	default:
		return false, nil
	}
	return true, nil
}

// layout is a date_format in the notation of package time.
type layout struct {
	text string
	kind types.Kind
}

var layoutFields = func() *strings.Replacer {
	pairs := []string{"'", ""}
	for _, field := range types.DateFields {
		layout := strings.Replace(field.Layout, "-07", "Z07", 1) // which also takes a Z
		if strings.HasPrefix(layout, ".0") {
			layout = "" // seconds take a fraction of any length
		}
		pairs = append(pairs, field.Spelling, layout)
	}
	return strings.NewReplacer(pairs...)
}()

// Next to a separator, a day or a month needs no leading zero.
var unpadded = strings.NewReplacer("01/", "1/", "02/", "2/", "01.", "1.", "02.", "2.", "01-", "1-", "02-", "2-", "02 ", "2 ")

func newLayout(format string) (layout, error) {
	l := layout{unpadded.Replace(layoutFields.Replace(format)), types.Date}
	sample := time.Date(2031, time.November, 23, 19, 47, 58, 0, time.UTC)
	back, err := time.Parse(l.text, sample.Format(l.text))
	if err != nil || back.Year() != sample.Year() || back.YearDay() != sample.YearDay() || strings.Contains(l.text, "%") {
		return layout{}, fault.Invalid.Errorf("date_format cannot be %q; it needs a year, a month and a day, as in %%d.%%m.%%Y", format)
	}
	switch {
	case strings.Contains(l.text, "Z07"):
		l.kind = types.TimestampTZ
	case back.Hour() != 0:
		l.kind = types.Timestamp
	}
	return l, nil
}

// order tells whether the layout has its day or its month first.
func (l layout) order() DateOrder {
	sample := time.Date(2031, time.November, 23, 0, 0, 0, 0, time.UTC).Format(l.text)
	switch {
	case strings.HasPrefix(sample, "23"):
		return DayFirst
	case strings.HasPrefix(sample, "11"):
		return MonthFirst
	}
	return ""
}

func (l layout) parse(text []byte) (moment, bool) {
	t, err := time.ParseInLocation(l.text, string(text), time.UTC)
	if err != nil || t.Nanosecond()%1000 != 0 {
		return moment{}, false
	}
	return certainMoment(t.UnixMicro(), l.kind)
}
