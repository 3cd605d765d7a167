package timefmt

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"example.com/tablefs/format/types"
)

// FirstShortYear starts the hundred years in which a two-digit year usually falls, as in POSIX.
const FirstShortYear = 1969

// FullYear places a two-digit year in the hundred years that start with first.
func FullYear(short, first int) int { return first + (short+100-first%100)%100 }

// Time is what a format has read.
type Time struct {
	Micros  int64 // in UTC if the format has an offset
	Year    int
	Rounded bool // the text is finer than a microsecond
}

// reader is the state of one Read.
type reader struct {
	*Format
	text    []byte
	fields  [fieldCount]int
	rounded bool
}

// Read reads the whole of a text. Two-digit years fall in the hundred years from firstYear.
func (f *Format) Read(text []byte, firstYear int) (Time, bool) {
	r := reader{Format: f, text: bytes.TrimSpace(text), fields: [fieldCount]int{yearField: 1900, monthField: 1, dayField: 1}}
	for i := 0; i < len(f.directives); i++ {
		if !r.read(i) {
			return Time{}, false
		}
		if f.forFiles && f.directives[i].field == secondField {
			i += r.readAnyFraction(f.directives[i+1:])
		}
	}
	if f.HasShortYear() {
		r.fields[yearField] = FullYear(r.fields[shortYearField], firstYear)
	}
	micros, ok := r.micros()
	return Time{micros, r.fields[yearField], r.rounded}, ok && len(r.text) == 0 && micros >= types.MinTimestamp && micros <= types.MaxTimestamp
}

func (r *reader) micros() (int64, bool) {
	fields := &r.fields
	date, ok := types.DateOf(fields[yearField], fields[monthField], fields[dayField])
	if r.has[dayOfYearField] {
		first, _ := types.DateOf(fields[yearField], 1, 1)
		last, _ := types.DateOf(fields[yearField], 12, 31)
		date = first + int64(fields[dayOfYearField]) - 1
		ok = ok && first <= date && date <= last
	}
	hour := fields[hourField]
	if r.has[hour12Field] {
		hour = fields[hour12Field]
	}
	ok = ok && hour < 24 && fields[minuteField] < 60 && fields[secondField] < 60 && (hour <= 12 || !r.has[afternoonField] && !r.has[hour12Field])
	if r.has[afternoonField] {
		hour = hour%12 + 12*fields[afternoonField]
	}
	seconds := (hour*60+fields[minuteField]-fields[offsetField])*60 + fields[secondField]
	return date*types.MicrosPerDay + int64(seconds*1e6+fields[fractionField]), ok
}

func (r *reader) read(i int) (ok bool) {
	switch d := &r.directives[i]; {
	case d.field == noField:
		return r.skipPlain(d.text)
	case d.names != nil:
		r.fields[d.field], ok = r.readName(d)
	case d.field == offsetField:
		r.fields[d.field], ok = r.readOffset()
	default:
		r.fields[d.field], ok = r.readNumber(d, r.leastDigits(i))
	}
	return ok
}

// leastDigits lets a field go without its leading zeros, unless in a file that could shift digits between fields.
func (r *reader) leastDigits(i int) int {
	d := &r.directives[i]
	isNumber := func(other directive) bool {
		return other.field != noField && other.field != offsetField && other.names == nil
	}
	if r.forFiles && d.pad == '0' && (d.field == yearField || d.field == shortYearField ||
		i > 0 && isNumber(r.directives[i-1]) || i+1 < len(r.directives) && isNumber(r.directives[i+1])) {
		return d.width
	}
	return 1
}

func (r *reader) readNumber(d *directive, least int) (n int, ok bool) {
	if d.pad == ' ' {
		r.text = bytes.TrimPrefix(r.text, []byte(" "))
	}
	count := 0
	for ; count < min(d.width, len(r.text)) && isDigit(r.text[count]); count++ {
		n = n*10 + int(r.text[count]-'0')
	}
	if d.field == fractionField {
		n, _ = Fraction(r.text[:count])
	}
	r.text = r.text[count:]
	return n, count >= least
}

// readAnyFraction lets a file's seconds have a fraction of any length, or none. It returns how many of the next directives that stands for.
func (r *reader) readAnyFraction(next []directive) (covered int) {
	switch marks := []string{".", ","}; {
	case len(next) > 1 && slices.Contains(marks, next[0].text) && next[1].field == fractionField:
		covered = 2
	case len(next) > 0 && (next[0].field == fractionField || next[0].field == noField && slices.Contains(marks, next[0].text[:1])):
		return 0
	}
	if len(r.text) > 1 && (r.text[0] == '.' || r.text[0] == ',') && isDigit(r.text[1]) {
		rest := bytes.TrimLeft(r.text[1:], "0123456789")
		r.fields[fractionField], r.rounded = Fraction(r.text[1 : len(r.text)-len(rest)])
		r.text = rest
	}
	return covered
}

// Fraction turns the digits after a second's decimal mark into the nearest number of microseconds.
func Fraction(digits []byte) (micros int, rounded bool) {
	const kept = 6
	for i := range kept {
		if micros *= 10; i < len(digits) {
			micros += int(digits[i] - '0')
		}
	}
	lost := digits[min(kept, len(digits)):]
	if len(lost) > 0 && lost[0] >= '5' {
		micros++
	}
	return micros, len(bytes.TrimLeft(lost, "0")) > 0
}

func (r *reader) readName(d *directive) (n int, ok bool) {
	if r.forFiles && d.field != afternoonField {
		word, rest := CutWord(r.text)
		if n, ok = Month(word); d.field == weekdayField {
			ok = IsWeekday(word)
		}
		if ok {
			r.text = rest
			return n, true
		}
	}
	for n := range d.names {
		if name := d.name(n); name != "" && len(r.text) >= len(name) && bytes.EqualFold(r.text[:len(name)], []byte(name)) {
			r.text = r.text[len(name):]
			return n, true
		}
	}
	return 0, false
}

var offsetText = regexp.MustCompile(`^(?:Z|([-+])([01]\d|2[0-3])(?::?([0-5]\d))?)`)

func (r *reader) readOffset() (minutesEast int, ok bool) {
	m := offsetText.FindSubmatch(r.text)
	if m == nil {
		return 0, false
	}
	hours, _ := strconv.Atoi(string(m[1]) + string(m[2])) // What is left out is zero.
	minutes, _ := strconv.Atoi(string(m[1]) + string(m[3]))
	r.text = r.text[len(m[0]):]
	return hours*60 + minutes, true
}

// skipPlain passes over a format's plain text, in which a space stands for any run of spaces.
func (r *reader) skipPlain(plain string) bool {
	for i := range len(plain) {
		switch {
		case plain[i] == ' ' && i > 0 && plain[i-1] == ' ':
		case len(r.text) == 0 || r.text[0] != plain[i]:
			return false
		case plain[i] == ' ':
			r.text = bytes.TrimLeft(r.text, " ")
		default:
			r.text = r.text[1:]
		}
	}
	return true
}
