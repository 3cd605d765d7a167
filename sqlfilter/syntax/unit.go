package syntax

import "strings"

// Unit is a length of time. Months vary in days, and days in hours where clocks change.
type Unit struct{ Months, Days, Micros int64 }

var units = map[string]Unit{
	"millennium": {Months: 12_000}, "century": {Months: 1200}, "decade": {Months: 120},
	"year": {Months: 12}, "quarter": {Months: 3}, "month": {Months: 1}, "week": {Days: 7}, "day": {Days: 1},
	"hour": {Micros: 3600e6}, "minute": {Micros: 60e6}, "second": {Micros: 1e6},
	"millisecond": {Micros: 1000}, "microsecond": {Micros: 1},
}

var unitSpellings = map[string]string{
	"millennia": "millennium", "centuries": "century", "y": "year", "yr": "year", "mon": "month", "w": "week", "d": "day",
	"h": "hour", "hr": "hour", "m": "minute", "min": "minute", "s": "second", "sec": "second",
	"ms": "millisecond", "msec": "millisecond", "us": "microsecond", "usec": "microsecond",
}

// UnitName returns the usual name for a spelling such as YEARS or min, and any other word in lower case.
func UnitName(word string) string {
	word = strings.ToLower(word)
	for _, name := range []string{word, strings.TrimSuffix(word, "s")} {
		if usual, ok := unitSpellings[name]; ok {
			return usual
		}
		if _, ok := units[name]; ok {
			return name
		}
	}
	return word
}

// ParseUnit reads the name of a unit of time.
func ParseUnit(word string) (Unit, bool) {
	unit, ok := units[UnitName(word)]
	return unit, ok
}
