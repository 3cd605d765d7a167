package timefmt

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-playground/locales"
	"github.com/go-playground/locales/bg"
	"github.com/go-playground/locales/ca"
	"github.com/go-playground/locales/cs"
	"github.com/go-playground/locales/da"
	"github.com/go-playground/locales/de"
	"github.com/go-playground/locales/el"
	"github.com/go-playground/locales/es"
	"github.com/go-playground/locales/et"
	"github.com/go-playground/locales/fi"
	"github.com/go-playground/locales/fr"
	"github.com/go-playground/locales/hu"
	"github.com/go-playground/locales/id"
	"github.com/go-playground/locales/it"
	"github.com/go-playground/locales/lt"
	"github.com/go-playground/locales/nb"
	"github.com/go-playground/locales/nl"
	"github.com/go-playground/locales/pl"
	"github.com/go-playground/locales/pt"
	"github.com/go-playground/locales/ro"
	"github.com/go-playground/locales/ru"
	"github.com/go-playground/locales/sk"
	"github.com/go-playground/locales/sl"
	"github.com/go-playground/locales/sv"
	"github.com/go-playground/locales/tr"
	"github.com/go-playground/locales/uk"
)

var (
	englishMonths   = strings.Split(" January February March April May June July August September October November December", " ")
	englishWeekdays = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
)

// languages are those whose names are read, besides English. Croatian is not
// among them, because its months have the names of other months in Czech and Polish.
var languages = []func() locales.Translator{
	bg.New, ca.New, cs.New, da.New, de.New, el.New, es.New, et.New, fi.New, fr.New, hu.New, id.New, it.New,
	lt.New, nb.New, nl.New, pl.New, pt.New, ro.New, ru.New, sk.New, sl.New, sv.New, tr.New, uk.New,
}

// vocabulary holds names in lower case.
type vocabulary struct {
	months   map[string]int // 0 for a name that is not the same month in every language
	weekdays map[string]bool
}

// foreign is built on first use, which files in English never come to.
var foreign = sync.OnceValue(func() vocabulary {
	v := vocabulary{months: map[string]int{"mrz": 3}, weekdays: map[string]bool{}} // Windows and Excel shorten März so
	starts := map[string]int{}
	for _, language := range languages {
		t := language()
		for month := time.January; month <= time.December; month++ {
			full := []rune(fold(t.MonthWide(month)))
			addMonth(v.months, string(full), month)
			addMonth(v.months, fold(t.MonthAbbreviated(month)), month)
			for length := 3; length < min(len(full), 5); length++ {
				addMonth(starts, string(full[:length]), month)
			}
		}
		for _, name := range slices.Concat(t.WeekdaysWide(), t.WeekdaysAbbreviated()) {
			v.weekdays[fold(name)] = true
		}
	}
	for start, month := range starts {
		if _, isName := v.months[start]; !isName {
			v.months[start] = month
		}
	}
	return v
})

func addMonth(months map[string]int, name string, month time.Month) {
	if other, found := months[name]; found && other != int(month) {
		month = 0
	}
	months[name] = int(month)
}

// fold keeps the last word, since a Catalan month comes as "de març".
func fold(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '’' || r == '.' })
	return words[len(words)-1]
}

// Month returns the number of the month that has this name, in full or shortened, in any of the languages.
func Month(name []byte) (month int, ok bool) {
	if month = indexOfEnglish(englishMonths, name); month < 0 && len(name) >= 3 {
		month = foreign().months[string(bytes.ToLower(name))]
	}
	return month, month > 0
}

// IsWeekday reports whether a word names a day of the week.
func IsWeekday(name []byte) bool {
	return indexOfEnglish(englishWeekdays, name) >= 0 || foreign().weekdays[string(bytes.ToLower(name))]
}

func indexOfEnglish(names []string, word []byte) int {
	return slices.IndexFunc(names, func(name string) bool {
		return len(word) >= 3 && (len(word) == 3 && name != "" || len(word) == len(name)) && strings.EqualFold(string(word), name[:len(word)])
	})
}

// CutWord splits text after its leading letters.
func CutWord(text []byte) (word, rest []byte) {
	rest = bytes.TrimLeftFunc(text, unicode.IsLetter)
	return text[:len(text)-len(rest)], rest
}
