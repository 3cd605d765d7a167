package infer

import (
	"bytes"
	"strings"
	"time"

	"example.com/tablefs/format/types"
)

// moment is a cell that reads as a date or a timestamp in at least one order.
type moment struct {
	valid     [2]bool // by side, as orders
	micros    [2]int64
	kind      types.Kind
	dotted    bool
	shortYear bool

	leadingYear, trailingDay int // if the date would also make sense as yy/mm/dd
}

func certainMoment(micros int64, kind types.Kind) (moment, bool) {
	m := moment{valid: [2]bool{true, true}, micros: [2]int64{micros, micros}, kind: kind}
	return m, micros >= types.MinTimestamp && micros <= types.MaxTimestamp
}

func parseMoment(text []byte) (moment, bool) {
	const shortest, longest = len("1/2/24"), 64
	if len(text) < shortest || len(text) > longest {
		return moment{}, false
	}
	if micros, kind, ok := types.ParseTime(text); ok {
		return certainMoment(micros, kind)
	}
	m := moment{kind: types.Date}
	rest, clock := m.parseDate(skipWeekday(text)), int64(0)
	if len(rest) > 0 && (m.valid[0] || m.valid[1]) {
		var ok bool
		if clock, m.kind, ok = parseClock(rest); !ok {
			return moment{}, false
		}
	}
	for side := range m.micros {
		m.micros[side] += clock
		m.valid[side] = m.valid[side] && m.micros[side] >= types.MinTimestamp && m.micros[side] <= types.MaxTimestamp
	}
	return m, m.valid[0] || m.valid[1]
}

// dateField is a run of digits or letters, and the punctuation before it.
type dateField struct {
	before, text []byte
	number       int // of a month's name too
	named        bool
}

func (f *dateField) isDayOrMonth() bool { return !f.named && len(f.text) <= 2 }

func cutDateField(text []byte) (f dateField, rest []byte, ok bool) {
	f.before, text = cutRun(text, func(b byte) bool { return b == '/' || b == '-' || b == ' ' || isMark(b) })
	if f.text, rest = cutRun(text, isDigit); len(f.text) == 0 {
		f.text, rest = cutRun(text, isLetter)
		f.number, f.named = monthNamed(f.text), true
		return f, rest, f.number > 0 && len(f.before) <= 2
	}
	if ending, after := cutRun(rest, isLetter); len(f.text) <= 2 && isAnyOf(ending, "st", "nd", "rd", "th") {
		rest = after
	}
	f.number = atoi(f.text)
	return f, rest, len(f.text) <= 4 && len(f.before) <= 2
}

// parseDate reads the date that text starts with, and returns what follows it.
func (m *moment) parseDate(text []byte) (rest []byte) {
	var fields [3]dateField
	for i := range fields {
		var ok bool
		if fields[i], text, ok = cutDateField(text); !ok {
			return nil
		}
	}
	a, b, c := &fields[0], &fields[1], &fields[2]
	numeric := len(b.before) == 1 && bytes.Equal(b.before, c.before) && strings.IndexByte("/-.", b.before[0]) >= 0
	// Without its leading zeros, 1.2.10 or 2021.1.3 is a version.
	padded := len(a.text) >= 2 && len(b.text) == 2 && len(c.text) >= 2
	switch {
	case len(a.before) > 0 || c.named:
	case !a.named && len(a.text) == 4:
		if c.isDayOrMonth() && (b.named || b.isDayOrMonth() && numeric && (padded || b.before[0] != '.')) {
			m.setBoth(a, b, c)
		}
	case a.named && b.isDayOrMonth():
		m.setBoth(c, a, b)
	case b.named && a.isDayOrMonth():
		m.setBoth(c, b, a)
	case a.isDayOrMonth() && b.isDayOrMonth() && numeric && (padded || len(c.text) == 4 || b.before[0] == '/'):
		m.set(0, c, b, a)
		m.set(1, c, a, b)
		m.dotted = b.before[0] == '.'
		m.tryYearFirst(a, b, c)
	}
	return text
}

// tryYearFirst leaves out the ends of a month, on which monthly and yearly series fall.
func (m *moment) tryYearFirst(year, month, day *dateField) {
	if !m.shortYear || m.dotted || len(month.text) != 2 || year.number < 13 || year.number > 29 {
		return
	}
	if _, ok := types.DateOf(2000+year.number, month.number, day.number); ok {
		m.leadingYear, m.trailingDay = year.number, day.number
	}
}

func (m *moment) setBoth(year, month, day *dateField) {
	m.set(0, year, month, day)
	m.valid[1], m.micros[1] = m.valid[0], m.micros[0]
}

// firstShortYear starts the century in which two-digit years fall, as in POSIX.
const firstShortYear = 1969

func (m *moment) set(side int, year, month, day *dateField) {
	y := year.number
	if m.shortYear = len(year.text) == 2; m.shortYear {
		y = firstShortYear + (y+100-firstShortYear%100)%100
	}
	date, ok := types.DateOf(y, month.number, day.number)
	m.micros[side], m.valid[side] = date*types.MicrosPerDay, ok && y >= 1000
}

// monthNamed returns the number of an English month, or 0.
func monthNamed(name []byte) int {
	for month := time.January; month <= time.December; month++ {
		if full := month.String(); isAnyOf(name, full, full[:3]) || month == time.September && isAnyOf(name, "Sept") {
			return int(month)
		}
	}
	return 0
}

func skipWeekday(text []byte) []byte {
	name, rest := cutRun(text, isLetter)
	for day := time.Sunday; day <= time.Saturday && len(name) > 0; day++ {
		if full := day.String(); isAnyOf(name, full, full[:3]) {
			return bytes.TrimLeft(rest, ", ")
		}
	}
	return text
}

// parseClock reads the time after a date. It respells the looser forms (7:05 PM,
// a decimal comma, GMT) for types.ParseClock.
func parseClock(text []byte) (micros int64, kind types.Kind, ok bool) {
	if !skip(&text, "T") && !skip(&text, ", ") && !skip(&text, " ") {
		return 0, types.Null, false
	}
	hourText, text := cutRun(bytes.TrimLeft(text, " "), isDigit)
	minutes, text := cutRun(text, func(b byte) bool { return isDigit(b) || b == ':' || isMark(b) })
	hour, zone := atoi(hourText), bytes.TrimSpace(text)
	if half, rest := cutRun(zone, isLetter); isAnyOf(half, "am", "pm") {
		if hour < 1 || hour > 12 {
			return 0, types.Null, false
		}
		if hour, zone = hour%12, bytes.TrimSpace(rest); isAnyOf(half, "pm") {
			hour += 12
		}
	}
	if (skip(&zone, "GMT") || skip(&zone, "UTC")) && len(zone) == 0 {
		zone = []byte("Z")
	}
	var buf [64]byte
	plain := append(append(buf[:0], '0'+byte(hour/10), '0'+byte(hour%10)), minutes...)
	if comma := bytes.IndexByte(plain, ','); comma >= 0 {
		plain[comma] = '.'
	}
	micros, kind, ok = types.ParseClock(append(plain, zone...))
	return micros, kind, ok && len(hourText) >= 1 && len(hourText) <= 2
}
