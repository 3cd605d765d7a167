package cell

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

// The sides of a date such as 04/06/2021.
const (
	DayFirst = iota
	MonthFirst
)

// Separators are those of the dates that can be read in two orders. A spelling is an index of this string.
const Separators = "/-."

// Dotted is the spelling of 04.06.2021.
const Dotted = 2

const longestMoment = 64

// Moment is a cell that reads as a date or a timestamp in at least one order.
type Moment struct {
	Valid    [2]bool // by side
	Micros   [2]int64
	Kind     types.Kind
	Spelling int  // if the order matters
	Rounded  bool // the text is finer than a microsecond

	ShortYear                int // the year, if the text leaves out its century
	LeadingYear, TrailingDay int // if the date would also make sense as yy/mm/dd
}

// Read reads text in a format. Two-digit years fall in the hundred years from centuryStart, or the usual ones for 0.
func (m *Moment) Read(format *timefmt.Format, text []byte, centuryStart int) bool {
	t, ok := format.Read(text, cmp.Or(centuryStart, timefmt.FirstShortYear))
	*m = Moment{Valid: [2]bool{ok, ok}, Micros: [2]int64{t.Micros, t.Micros}, Kind: format.Kind(), Rounded: t.Rounded}
	if format.HasShortYear() {
		m.ShortYear = t.Year
	}
	return ok
}

// yearLast matches what date(1) prints, and Twitter: Fri Mar 15 10:30:00 UTC 2024.
var yearLast = regexp.MustCompile(`^(\pL+ \pL+ +\d+)( \d\d:.*)( \d{4})$`)

func (m *Moment) parse(text []byte, centuryStart int) bool {
	if len(text) < len("1/2/24") || len(text) > longestMoment {
		return false
	}
	if micros, kind, ok := types.ParseTime(text); ok {
		*m = Moment{Valid: [2]bool{true, true}, Micros: [2]int64{micros, micros}, Kind: kind}
		return true
	}
	if !slices.ContainsFunc(text, isDigit) {
		return false
	}
	if len(text) >= len("Fri Mar 1 10:30 2024") && text[3] == ' ' && text[7] == ' ' && text[len(text)-5] == ' ' {
		text = yearLast.ReplaceAll(text, []byte("$1$3$2"))
	}
	d := dateReader{m, cmp.Or(centuryStart, timefmt.FirstShortYear)}
	rest, ok := d.read(text)
	if !ok {
		weekday, date := timefmt.CutWord(text)
		if len(weekday) == 0 {
			return false
		}
		if rest, ok = d.read(bytes.TrimLeft(date, "., ")); !ok || !timefmt.IsWeekday(weekday) {
			return false
		}
	}
	var clock int64
	if len(rest) > 0 {
		if clock, ok = m.parseClock(rest); !ok {
			return false
		}
	}
	for side := range m.Micros {
		m.Micros[side] += clock
		m.Valid[side] = m.Valid[side] && m.Micros[side] >= types.MinTimestamp && m.Micros[side] <= types.MaxTimestamp
	}
	return m.Valid[0] || m.Valid[1]
}
