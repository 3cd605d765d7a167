package textorder

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/tablefs/format/types"
)

// respelling makes a number or a date of text that has an order but that no type would give back, such as 9:30.
type respelling struct {
	what     string
	shape    *regexp.Regexp // some value has it; all that have it agree on its group, if there is one
	apply    func(string) string
	sql      string // does what apply does
	number   bool
	dayFirst bool
}

var (
	zoneName = regexp.MustCompile(` [A-Z]+$`)
	scales   = strings.NewReplacer("K", "e3", "M", "e6", "B", "e9")
)

func prefixing(prefix string) func(string) string {
	return func(text string) string { return prefix + text }
}

const months = "months of years"

var respellings = []respelling{
	{what: "times of day", shape: regexp.MustCompile(`^\d\d?:\d\d`), apply: prefixing("2000-01-01 "), sql: "'2000-01-01 ' || %s"},
	{what: months, shape: regexp.MustCompile(`^\pL+-\d\d`), apply: prefixing("1-"), sql: "'1-' || %s", dayFirst: true},
	{what: months, shape: regexp.MustCompile(`^\pL+\.? \d{4}$`), apply: prefixing("1 "), sql: "'1 ' || %s", dayFirst: true},
	{what: months, shape: regexp.MustCompile(`^\d\d?/(?:19|20)\d\d$`), apply: prefixing("1/"), sql: "'1/' || %s", dayFirst: true},
	{what: months, shape: regexp.MustCompile(`^\d\d?-(?:19|20)\d\d$`), apply: prefixing("1-"), sql: "'1-' || %s", dayFirst: true},
	{what: months, shape: regexp.MustCompile(`^(?:19|20)\d\d-\d$`), apply: func(text string) string { return text + "-1" }, sql: "%s || '-1'"},
	{what: months, shape: regexp.MustCompile(`^(?:19|20)\d\d/\d$`), apply: func(text string) string { return text + "/1" }, sql: "%s || '/1'"},
	{
		what: "dates", shape: regexp.MustCompile(`:\d\d(?: ?[AP]M)? ([A-Z]{3,5})$`),
		apply: func(text string) string { return zoneName.ReplaceAllString(text, "") }, sql: "regexp_replace(%s, '" + zoneName.String() + "', '')",
	},
	{
		// Without a fraction, 4K and 12B are as likely names.
		what: "numbers", shape: regexp.MustCompile(`^\D?\d+\.\d+[kKMB]$`), number: true,
		apply: func(text string) string { return scales.Replace(strings.ToUpper(text)) },
		sql:   "replace(replace(replace(upper(%s), 'K', 'e3'), 'M', 'e6'), 'B', 'e9')",
	},
}

// respelled surveys the sample under the first respelling that reads it, if text order is not that of the values.
func (c census) respelled() (Survey, bool) {
	for i := range respellings {
		r := &respellings[i]
		if !r.suits(c) {
			continue
		}
		sample := &Sample{Values: slices.Clone(c.Values), Long: c.Long, Rows: c.Rows, OtherRows: c.OtherRows}
		for _, at := range slices.Concat(c.numbers, c.times, c.words) {
			sample.Values[at] = r.apply(c.Values[at])
		}
		after := censusOf(sample)
		s := after.survey()
		// A misfit with a digit shows that the others fit by chance, as 3:16 does beside 119:105.
		misfit := slices.ContainsFunc(after.words, func(at int) bool { return strings.ContainsFunc(c.Values[at], unicode.IsDigit) })
		if !s.Meant || misfit || r.number != (s.Kind == types.Double) {
			continue
		}
		if r.dayFirst {
			for at := range s.values {
				s.values[at].readings[1] = types.NullValue
			}
		}
		if s.inOrder() {
			continue
		}
		s.respelling, s.odd, s.example = r, "", c.Values[slices.Index(sample.Values, s.values[len(s.values)-1].text)]
		return s, true
	}
	return Survey{}, false
}

func (r *respelling) suits(c census) bool {
	groups := map[string]bool{}
	for _, at := range c.words {
		if found := r.shape.FindStringSubmatch(c.Values[at]); found != nil {
			groups[strings.Join(found[1:], "")] = true
		}
	}
	return len(groups) == 1
}
