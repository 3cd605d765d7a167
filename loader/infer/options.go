package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/timefmt"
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
	cell.Syntax
	DecimalMark     byte // '.' or ','
	DateOrder       DateOrder
	TimeZone        *time.Location // of a TIMESTAMPTZ column's cells that have no offset
	RoundTimestamps bool           // to the nearest microsecond

	// MarkAssumed says that DecimalMark is how the reader spells a workbook's numbers, and only a guess for its text.
	MarkAssumed bool

	Delimiter  byte    // the file's field separator, which hints at its decimal mark
	Earlier    Settled // from the table's last Decision
	EmptyTable bool    // with no rows to contradict it, a declared column may take a unit

	// FitsDouble reports whether a DOUBLE would keep every value that an exact
	// column holds so far. If it is nil, the column's type alone decides.
	FitsDouble func(types.Column) bool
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
		return true, o.setDateFormat(value)
	case "century_start":
		year, err := strconv.Atoi(value)
		if err != nil || year < 1000 || year > 9900 {
			return true, fault.Invalid.Errorf("century_start cannot be %q; give the earliest year that two digits may stand for, such as 1930", value)
		}
		o.CenturyStart = year
	case "round_timestamps":
		if o.RoundTimestamps = strings.EqualFold(value, "true"); !o.RoundTimestamps && !strings.EqualFold(value, "false") {
			return true, fault.Invalid.Errorf("round_timestamps cannot be %q; use true or false", value)
		}
	default:
		return false, nil
	}
	return true, nil
}

func (o *Options) setDateFormat(value string) error {
	format, err := timefmt.InputFormat(value)
	if err != nil {
		return err
	}
	if !format.HasDate() {
		return fault.Invalid.Errorf("date_format cannot be %q; it needs a year, a month and a day, as in %%d.%%m.%%Y", value)
	}
	o.DateFormat = format
	return nil
}

// rules are the options, prepared for reading cells.
type rules struct {
	Options
	thisYear int

	// The kernels know nothing of options, so they must stand aside when an
	// option gives a plain number, date or boolean another meaning.
	specialNumbers, specialDates, specialBooleans bool
}

func newRules(options Options) *rules {
	r := &rules{Options: options, thisYear: time.Now().Year()}
	if r.Literal {
		r.DecimalMark = cell.Marks[0]
	}
	if format := r.DateFormat; format != nil {
		if day, month := format.Leads(); day {
			r.DateOrder = cmp.Or(r.DateOrder, DayFirst)
		} else if month {
			r.DateOrder = cmp.Or(r.DateOrder, MonthFirst)
		}
		r.specialNumbers, r.specialDates = new(cell.Number).Parse(format.Append(nil, 0, 0)), true
	}
	for _, word := range options.NullValues {
		look := cell.Classify([]byte(word))
		r.specialNumbers = r.specialNumbers || look == cell.Numeric
		r.specialDates = r.specialDates || look == cell.Date
		r.specialBooleans = r.specialBooleans || look == cell.Boolean
	}
	return r
}

// isRounded knows that no spreadsheet has had a hand in a file of typed values.
func (r *rules) isRounded(n *cell.Number) bool { return n.Rounded && !r.Literal }
