package cell

import (
	"bytes"
	"strings"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

// dateField is a run of digits or letters, and the punctuation before it.
type dateField struct {
	before, text []byte
	number       int
	named        bool
}

func (f *dateField) isDayOrMonth() bool { return !f.named && len(f.text) <= 2 }
func (f *dateField) isYear() bool       { return !f.named && (len(f.text) == 2 || len(f.text) == 4) }

func cutDateField(text []byte) (f dateField, rest []byte, ok bool) {
	if skip(&text, " de ") || len(text) > 4 && !isDigit(text[4]) && skip(&text, " of ") { // but 7 out of 10 is no date
		f.before = []byte(" ")
	} else {
		f.before, text = cutRun(text, func(b byte) bool { return b == '/' || b == '-' || b == ' ' || isMark(b) })
	}
	if f.text, rest = cutRun(text, isDigit); len(f.text) == 0 {
		f.text, rest = timefmt.CutWord(text)
		f.named = true
		return f, rest, len(f.text) >= 3 && len(f.before) <= 2
	}
	if ending, after := cutRun(rest, isLetter); len(f.text) <= 2 && isAnyOf(ending, "st", "nd", "rd", "th", "er") {
		rest = after
	}
	f.number = atoi(f.text)
	return f, rest, len(f.text) <= 4 && len(f.before) <= 2
}

// dateReader fills in the date of a moment.
type dateReader struct {
	*Moment
	centuryStart int
}

// read reads the date that text starts with, and returns what follows it.
func (d dateReader) read(text []byte) (rest []byte, ok bool) {
	*d.Moment = Moment{Kind: types.Date}
	if rest, ok := d.readEastAsian(text); ok {
		return rest, d.Valid[0]
	}
	var fields [3]dateField
	for i := range fields {
		if fields[i], text, ok = cutDateField(text); !ok {
			return nil, false
		}
	}
	a, b, c := &fields[0], &fields[1], &fields[2]
	if len(a.before) > 0 || c.named {
		return nil, false
	}
	// Several languages write the last number as an ordinal too.
	closed := bytes.HasPrefix(b.before, []byte(".")) && (string(text) == "." || bytes.HasPrefix(text, []byte(". "))) && skip(&text, ".")
	switch yearFirst := len(a.text) == 4; {
	case a.named && b.isDayOrMonth() && c.isYear():
		d.setNamed(c, a, b)
	case b.named && isCroatian(b, closed):
	case b.named && a.isDayOrMonth() && c.isYear():
		d.setNamed(c, b, a)
	case b.named && !a.named && yearFirst && c.isDayOrMonth():
		d.setNamed(a, b, c)
	case !a.named && b.isDayOrMonth():
		d.setNumeric(a, b, c, closed)
	}
	return text, d.Valid[0] || d.Valid[1]
}

// isCroatian spots, by the dots around it, a name that is another month in Polish or Czech.
func isCroatian(month *dateField, closed bool) bool {
	return closed && isAnyOf(month.text[:3], "lip", "lis", "srp") || bytes.HasPrefix(month.before, []byte(".")) && isAnyOf(month.text, "listopada")
}

func (d dateReader) setNumeric(a, b, c *dateField, closed bool) {
	spaced := string(b.before) == ". "
	if !bytes.Equal(b.before, c.before) || len(b.before) != 1 && !spaced {
		return
	}
	spelling := strings.IndexByte(Separators, b.before[0])
	// Without its leading zeros, 1.2.10 or 2021.1.3 is a version.
	padded := len(a.text) >= 2 && len(b.text) == 2 && len(c.text) >= 2
	switch {
	case spelling < 0:
	case len(a.text) == 4 && c.isDayOrMonth() && (padded || closed || spaced || spelling != Dotted):
		d.setBoth(a, b, c)
	case a.isDayOrMonth() && c.isYear() && (padded || len(c.text) == 4 || b.before[0] == '/'):
		d.set(DayFirst, c, b, a)
		d.set(MonthFirst, c, a, b)
		d.Spelling = spelling
		d.tryYearFirst(a, b, c)
	}
}

// readEastAsian reads 2024年3月15日 and 2024년 3월 15일.
func (d dateReader) readEastAsian(text []byte) (rest []byte, ok bool) {
	var fields [3]dateField
	for i, units := range [...][2]string{{"年", "년"}, {"月", "월"}, {"日", "일"}} {
		f := &fields[i]
		f.text, text = cutRun(bytes.TrimLeft(text, " "), isDigit)
		if f.number = atoi(f.text); i == 0 && len(f.text) != 4 || !skip(&text, units[0]) && !skip(&text, units[1]) {
			return nil, false
		}
	}
	if fields[1].isDayOrMonth() && fields[2].isDayOrMonth() {
		d.setBoth(&fields[0], &fields[1], &fields[2])
	}
	return text, true
}

// tryYearFirst leaves out the ends of a month, on which monthly and yearly series fall.
func (d dateReader) tryYearFirst(year, month, day *dateField) {
	if d.ShortYear == 0 || d.Spelling == Dotted || len(month.text) != 2 || year.number < 13 || year.number > 29 {
		return
	}
	if _, ok := types.DateOf(2000+year.number, month.number, day.number); ok {
		d.LeadingYear, d.TrailingDay = year.number, day.number
	}
}

func (d dateReader) setNamed(year, month, day *dateField) {
	var ok bool
	if month.number, ok = timefmt.Month(month.text); ok {
		d.setBoth(year, month, day)
	}
}

func (d dateReader) setBoth(year, month, day *dateField) {
	d.set(0, year, month, day)
	d.Valid[1], d.Micros[1] = d.Valid[0], d.Micros[0]
}

func (d dateReader) set(side int, year, month, day *dateField) {
	y := year.number
	if len(year.text) == 2 {
		y = timefmt.FullYear(y, d.centuryStart)
		d.ShortYear = y
	}
	date, ok := types.DateOf(y, month.number, day.number)
	d.Micros[side], d.Valid[side] = date*types.MicrosPerDay, ok && y >= 1000
}
