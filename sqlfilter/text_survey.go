package sqlfilter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
)

// survey is what a sample of text turns out to hold.
type survey struct {
	kind   types.Kind // DOUBLE or a kind of time, whichever more values are; Null if none is either
	values []surveyed // those of that kind, in the order of text
	odd    string     // one of the others, unless they are all blank
	// meant says that the values are what the text is for, and no chance among words or codes.
	meant bool
}

type surveyed struct {
	text     string
	readings readings
}

func surveyOf(sample *TextSample) survey {
	var usual cell.Syntax
	var c cell.Cell
	var numbers, times, words, marks []string // marks stand for a missing value
	codes, timeKind := 0, types.Date
	for _, text := range sample.Values {
		switch usual.Parse(&c, []byte(text)); {
		case c.Look == cell.Empty:
		case c.IsMoment:
			times, timeKind = append(times, text), max(timeKind, c.Moment.Kind)
		case c.IsNumber && c.Number.IsFinite():
			numbers, codes = append(numbers, text), codes+int(bit(isCode(&c.Number)))
		case c.IsNumber || c.Look == cell.NullWord || !strings.ContainsFunc(text, isAlphanumeric):
			marks = append(marks, text)
		default:
			words = append(words, text)
		}
	}
	s, most, fewer := survey{kind: types.Double}, numbers, times
	if len(times) > len(numbers) {
		s.kind, most, fewer, codes = timeKind, times, numbers, 0
	}
	if len(most) == 0 {
		return survey{}
	}
	s.meant = sample.OnceTyped || len(most)+len(fewer) > len(words)+sample.Long && 2*codes <= len(most)
	if others := slices.Concat(words, marks, fewer); len(others) > 0 {
		s.odd = cmp.Or(sample.Odd, others[0])
	}
	for _, text := range most {
		usual.Parse(&c, []byte(text))
		s.values = append(s.values, surveyed{text, readCell(&c, s.kind, zone{})})
	}
	return s
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isCode spots digits that name something, as 007 and a telephone number do.
func isCode(n *cell.Number) bool {
	const shortestPhone, longestPhone = 10, 13
	digits := n.Value().Count
	return n.Doubt >= cell.MaybeCode || n.Doubt == cell.PlainDigits && (n.Padded || digits >= shortestPhone && digits <= longestPhone)
}

// misordered reports whether the order of the text could mislead.
func (s survey) misordered() bool { return s.meant && (s.odd != "" || !s.ordersAsText()) }

var (
	wholePart = regexp.MustCompile(`^\D*\d+`)
	yearFirst = regexp.MustCompile(`^\d{4}\D+\d\d\D+\d\d`)
	offset    = regexp.MustCompile(`:.*?([-+A-Z].*)`)
)

// ordersAsText wants one layout for all, and not only values that happen to be in order, since the sample is not all of them.
func (s survey) ordersAsText() bool {
	layout := func(text string) string {
		if s.kind == types.Double {
			return fmt.Sprint(len(wholePart.FindString(text)))
		}
		if found := offset.FindStringSubmatch(text); found != nil {
			return found[1]
		}
		return ""
	}
	first := layout(s.values[0].text)
	if slices.ContainsFunc(s.values, func(v surveyed) bool {
		return layout(v.text) != first || s.kind != types.Double && !yearFirst.MatchString(v.text)
	}) {
		return false
	}
	side := s.likelierSide()
	return slices.IsSortedFunc(s.values, func(a, b surveyed) int { return types.Compare(a.under(side), b.under(side)) })
}

// under is the reading for a side, or else the only one.
func (v surveyed) under(side int) types.Value {
	if v.readings.ambiguous() {
		return v.readings[side]
	}
	return v.readings.either()
}

// misfits counts the values that cannot be read under each side.
func (s survey) misfits() (counts [2]int) {
	for _, v := range s.values {
		for side, reading := range v.readings {
			counts[side] += int(bit(reading.Null && !v.readings[1-side].Null))
		}
	}
	return counts
}

func (s survey) likelierSide() int {
	misfits := s.misfits()
	return int(bit(misfits[1] < misfits[0]))
}

// conversion spells what turns the text, which is so named, into its values.
func (s survey) conversion(name string) string {
	if to, ok := s.castType(); ok {
		return castTo(name, to)
	}
	with := func(side int) string {
		return fmt.Sprintf("%s(%s, '%s')", parserNames[s.kind], name, sideNames(s.kind)[side])
	}
	misfits, ambiguous := s.misfits(), slices.ContainsFunc(s.values, func(v surveyed) bool { return v.readings.ambiguous() })
	switch {
	case !ambiguous && (misfits[0] > 0) == (misfits[1] > 0):
		return fmt.Sprintf("%s(%s)", parserNames[s.kind], name)
	case misfits[0] == misfits[1]:
		return with(0) + " or " + with(1)
	}
	return with(s.likelierSide())
}

func castTo(name string, to types.Type) string { return fmt.Sprintf("try_cast(%s as %s)", name, to) }

// castType returns the type to which a plain cast reads every value rightly, if there is one.
func (s survey) castType() (types.Type, bool) {
	to, side, longest, places := types.Of(s.kind), s.likelierSide(), 0, 0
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
