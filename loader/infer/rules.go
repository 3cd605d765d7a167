package infer

import (
	"cmp"
	"time"

	"example.com/tablefs/format/cell"
)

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
