package timefmt

import (
	"strconv"
	"time"
)

// Append prints a time as clocks showed it, in microseconds, at so many minutes east of UTC.
func (f *Format) Append(dst []byte, wall int64, minutesEast int) []byte {
	fields := fieldsOf(time.UnixMicro(wall).UTC())
	fields[offsetField] = minutesEast
	for i := range f.directives {
		d := &f.directives[i]
		dst = d.appendTo(dst, fields[d.field])
	}
	return dst
}

func fieldsOf(t time.Time) [fieldCount]int {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	isoYear, week := t.ISOWeek()
	weekday, yearDay := int(t.Weekday()), t.YearDay()
	return [fieldCount]int{
		yearField: year, shortYearField: year % 100, monthField: int(month), dayField: day, dayOfYearField: yearDay,
		hourField: hour, hour12Field: (hour+11)%12 + 1, afternoonField: hour / 12, minuteField: minute, secondField: second,
		fractionField: t.Nanosecond() / 1e3,
		weekdayField:  weekday, isoWeekdayField: (weekday+6)%7 + 1, isoWeekField: week, isoYearField: isoYear,
		sundayWeekField: (yearDay + 6 - weekday) / 7, mondayWeekField: (yearDay + 6 - (weekday+6)%7) / 7,
	}
}

func (d *directive) appendTo(dst []byte, n int) []byte {
	switch {
	case d.field == noField:
		return append(dst, d.text...)
	case d.names != nil:
		return append(dst, d.name(n)...)
	case d.field == offsetField:
		return d.appendOffset(dst, n)
	case d.field == fractionField && d.width == 3:
		n /= 1000
	}
	return appendPadded(dst, n, d.width, d.pad)
}

func (d *directive) appendOffset(dst []byte, minutes int) []byte {
	sign := byte('+')
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	if dst = appendPadded(append(dst, sign), minutes/60, 2, '0'); d.width > 2 || minutes%60 != 0 {
		dst = appendPadded(append(dst, d.text...), minutes%60, 2, '0')
	}
	return dst
}

func appendPadded(dst []byte, n, width int, pad byte) []byte {
	var buffer [8]byte
	digits := strconv.AppendInt(buffer[:0], int64(n), 10)
	for i := len(digits); i < width && pad != 0; i++ {
		dst = append(dst, pad)
	}
	return append(dst, digits...)
}
