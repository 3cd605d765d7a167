package textorder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/syntax"
)

func (s Survey) WhyText(name string) string {
	what := "numbers"
	if s.respelling != nil {
		what = s.respelling.what
	} else if s.Kind != types.Double {
		what = "dates"
	}
	switch {
	case s.Mixed:
		return fmt.Sprintf("%s is text that mixes units such as %s and %s", name, s.units[0], s.units[1])
	case !s.Meant:
		return name + " is text"
	case s.odd != "":
		return fmt.Sprintf("%s is text because of values such as %.80q among its %s", name, s.odd, what)
	}
	return fmt.Sprintf("%s is text that holds %s, such as %.80q", name, what, s.example)
}

// Survey is what a sample of text turns out to hold.
type Survey struct {
	Kind    types.Kind // DOUBLE or a kind of time, whichever more values are; Null if none is either
	values  []surveyed // those of that kind, in the order of text
	odd     string     // one of the others, unless they are all blank
	example string     // one of the values, as it is stored
	// Meant says that the values are what the text is for, and no chance among words or codes.
	Meant      bool
	units      []string    // of its numbers, if there are several
	Mixed      bool        // most of it is numbers in those units, which no one conversion reads
	respelling *respelling // what made values of the text, if anything had to
}

type surveyed struct {
	text     string
	readings cell.Readings
}

// census sorts the values of a sample by what they look like. Each list holds places in the sample.
type census struct {
	*Sample
	numbers, times, words []int
	marks                 []int // they stand for a missing value
	timeKind              types.Kind
	units                 []string // of numbers, if there are several; such numbers count as words
	measured              int      // how many those are
}

func censusOf(sample *Sample) census {
	var usual cell.Syntax
	var c cell.Cell
	var measured []int
	all := census{Sample: sample, timeKind: types.Date}
	for i, text := range sample.Values {
		switch usual.Parse(&c, []byte(text)); {
		case c.Look == cell.Empty:
		case c.IsMoment:
			all.times, all.timeKind = append(all.times, i), max(all.timeKind, c.Moment.Kind)
		case c.IsNumber && c.Number.IsFinite() && len(c.Number.Unit) > 0:
			measured, all.units = append(measured, i), append(all.units, string(c.Number.Unit))
		case c.IsNumber && c.Number.IsFinite():
			all.numbers = append(all.numbers, i)
		case c.IsNumber || c.Look == cell.NullWord || !strings.ContainsFunc(text, isAlphanumeric):
			all.marks = append(all.marks, i)
		default:
			all.words = append(all.words, i)
		}
	}
	slices.Sort(all.units)
	if all.units = slices.Compact(all.units); len(all.units) > 1 {
		all.words, all.measured = append(all.words, measured...), len(measured)
	} else {
		all.numbers, all.units = append(all.numbers, measured...), nil
		slices.Sort(all.numbers)
	}
	return all
}

// mostlyValues reports whether numbers and dates outweigh the words, among distinct values or among rows.
func (c census) mostlyValues() bool {
	values, words := slices.Concat(c.numbers, c.times), len(c.words)+c.Long
	if len(values) > words {
		return true
	}
	valueRows, wordRows, commonest := int64(0), c.OtherRows, int64(0)
	for _, i := range values {
		valueRows, commonest = valueRows+c.RowsOf(i), max(commonest, c.RowsOf(i))
	}
	for _, i := range c.words {
		wordRows += c.RowsOf(i)
	}
	// Among many words, a number that fills most rows is itself a placeholder, as 0 often is.
	const mostPlaceholders = 8
	if words > mostPlaceholders {
		valueRows -= commonest
	}
	return len(values) > 1 && valueRows > wordRows
}

func SurveyOf(sample *Sample) Survey {
	all := censusOf(sample)
	if s, found := all.respelled(); found {
		return s
	}
	return all.survey()
}

func (c census) survey() Survey {
	s, most, fewer := Survey{Kind: types.Double, units: c.units}, c.numbers, c.times
	if len(c.times) > len(c.numbers) {
		s.Kind, most, fewer = c.timeKind, c.times, c.numbers
	}
	s.Mixed = c.measured > 0 && 2*c.measured+len(c.numbers) > len(c.words)+len(c.times)+c.Long
	if len(most) == 0 {
		return Survey{units: c.units, Mixed: s.Mixed}
	}
	s.Meant = c.OnceTyped || c.mostlyValues() && (s.Kind != types.Double || !c.mostlyCodes())
	if others := slices.Concat(c.words, c.marks, fewer); len(others) > 0 {
		s.odd = cmp.Or(c.Odd, c.Values[others[0]])
	}
	var usual cell.Syntax
	var parsed cell.Cell
	for _, i := range most {
		usual.Parse(&parsed, []byte(c.Values[i]))
		s.values = append(s.values, surveyed{c.Values[i], cell.Read(&parsed, s.Kind, func(wall int64) int64 { return wall })})
	}
	s.example = s.values[len(s.values)-1].text
	if len(s.units) > 0 {
		// A cast leaves out the few that have units, but parse_number would put 1.2 GB below 15 KB.
		_, casts := s.castType()
		s.Meant = s.Meant && casts && c.mostlyValues()
		s.Mixed = s.Mixed && !s.Meant
	}
	return s
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// misordered reports whether the order of the text could mislead.
func (s Survey) misordered() bool {
	return s.Mixed || s.Meant && (s.respelling != nil || s.odd != "" || !s.ordersAsText())
}

var (
	wholePart = regexp.MustCompile(`^\D*\d+`)
	yearFirst = regexp.MustCompile(`^\d{4}\D+\d\d\D+\d\d`)
	offset    = regexp.MustCompile(`:.*?([-+A-Z].*)`)
)

// ordersAsText wants one layout for all, and not only values that happen to be in order, since the sample is not all of them.
func (s Survey) ordersAsText() bool {
	layout := func(text string) string {
		if s.Kind == types.Double {
			return fmt.Sprint(len(wholePart.FindString(text)))
		}
		if found := offset.FindStringSubmatch(text); found != nil {
			return found[1]
		}
		return ""
	}
	first := layout(s.values[0].text)
	if slices.ContainsFunc(s.values, func(v surveyed) bool {
		return layout(v.text) != first || s.Kind != types.Double && !yearFirst.MatchString(v.text)
	}) {
		return false
	}
	return s.inOrder()
}

func (s Survey) inOrder() bool {
	side := s.likelierSide()
	return slices.IsSortedFunc(s.values, func(a, b surveyed) int { return types.Compare(a.under(side), b.under(side)) })
}

// under is the reading for a side, or else the only one.
func (v surveyed) under(side int) types.Value {
	if v.readings.Ambiguous() {
		return v.readings[side]
	}
	return v.readings.Either()
}

// misfits counts the values that cannot be read under each side.
func (s Survey) misfits() (counts [2]int) {
	for _, v := range s.values {
		for side, reading := range v.readings {
			counts[side] += int(vector.Bit(reading.Null && !v.readings[1-side].Null))
		}
	}
	return counts
}

func (s Survey) likelierSide() int {
	misfits := s.misfits()
	return int(vector.Bit(misfits[1] < misfits[0]))
}

// Conversion spells what turns the text, which is so named, into its values.
func (s Survey) Conversion(name string) string {
	if s.Mixed {
		return "a CASE that scales parse_number(" + name + ") for each unit"
	}
	if s.respelling != nil {
		name = fmt.Sprintf(s.respelling.sql, name)
	}
	if to, ok := s.castType(); ok {
		return CastTo(name, to)
	}
	with := func(side int) string {
		return fmt.Sprintf("%s(%s, '%s')", syntax.ParserNames[s.Kind], name, cell.SideNames(s.Kind)[side])
	}
	if s.respelling != nil && s.respelling.dayFirst {
		return with(0)
	}
	misfits, ambiguous := s.misfits(), slices.ContainsFunc(s.values, func(v surveyed) bool { return v.readings.Ambiguous() })
	switch {
	case !ambiguous && (misfits[0] > 0) == (misfits[1] > 0):
		return fmt.Sprintf("%s(%s)", syntax.ParserNames[s.Kind], name)
	case misfits[0] == misfits[1]:
		return with(0) + " or " + with(1)
	}
	return with(s.likelierSide())
}

func CastTo(name string, to types.Type) string { return fmt.Sprintf("try_cast(%s as %s)", name, to) }

// castType returns the type to which a plain cast reads every value rightly, if there is one.
func (s Survey) castType() (types.Type, bool) {
	to, side, longest, places := types.Of(s.Kind), s.likelierSide(), 0, 0
	for _, v := range s.values {
		if cast, err := types.Convert(types.Value{Text: v.text}, types.Of(types.String), to); err != nil || cast != v.under(side) {
			return to, false
		}
		if _, scale, plain := types.ParseDecimal(strings.TrimSpace(v.text)); plain {
			longest, places = max(longest, len(v.text)-scale), max(places, scale)
		}
	}
	// A DOUBLE would make ties of long whole numbers.
	if longest > cell.DoubleDigits && longest+places <= types.MaxPrecision {
		to = types.DecimalOf(types.MaxPrecision, places)
	}
	return to, true
}

var (
	// dialledName matches the name of a column whose digits are an identifier, whatever their width.
	dialledName = regexp.MustCompile(`(?i)phone|msisdn|isbn|(^|[^a-z])(tel|fax|mobile|cell|dial(l?ing)?|calling|prefix)($|[^a-z])|(code|_id)$`)
	// dialled matches a telephone number that is not just plain digits.
	dialled = regexp.MustCompile(`^([+0]\d{7,}|\+?[\d(][\d ()./-]*[ )/-]\d{4,})$`)
)

// mostlyCodes reports whether the numbers name something, as 007 and a telephone number do.
func (c census) mostlyCodes() bool {
	const shortestPhone, longestPhone, longestPrefix = 10, 13, 4
	var n cell.Number
	codes, long, signed, widths := 0, 0, 0, map[int]bool{}
	for _, i := range c.numbers {
		text := strings.TrimSpace(c.Values[i])
		if !n.Parse([]byte(text)) {
			continue
		}
		digits := n.Value().Count
		switch widths[digits] = true; {
		case n.Doubt == cell.MaybeCode && text[0] == '+' && !n.Padded:
			signed += int(vector.Bit(digits <= longestPrefix))
		case n.Doubt >= cell.MaybeCode, n.Doubt == cell.PlainDigits && n.Padded:
			codes++
		case n.Doubt == cell.PlainDigits && digits >= shortestPhone && digits <= longestPhone:
			long++
		}
	}
	// +44 and 4930123456 are as likely amounts, so something else must speak for them.
	switch {
	case dialledName.MatchString(c.Name):
		codes += long + signed
	case len(widths) == 1 || slices.ContainsFunc(c.Values, dialled.MatchString):
		codes += long
	}
	return 2*codes > len(c.numbers)
}
