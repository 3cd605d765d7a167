package sqlfilter

import (
	"math"
	"regexp"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
)

var intervalTerm = regexp.MustCompile(`^\s*(?:([-+]?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?|([-+]?\d+(?:\.\d+)?)\s*([a-zA-Z]+))\s*`)

func ParseInterval(text string) (sum syntax.Unit, ok bool) {
	for ok = text != ""; ok && text != ""; {
		m := intervalTerm.FindStringSubmatch(text)
		if m == nil {
			return sum, false
		}
		if text = text[len(m[0]):]; m[5] != "" {
			ok = addTerm(&sum, m[5], m[6])
		} else {
			ok = addTerm(&sum, m[1]+m[2], "hour") && addTerm(&sum, m[1]+m[3], "minute") && addTerm(&sum, m[1]+"0"+m[4], "second")
		}
	}
	return sum, ok
}

// calendarMicros is more than any two times are apart, in microseconds and so in any unit.
const calendarMicros = types.MaxTimestamp - types.MinTimestamp + 1

func addTerm(sum *syntax.Unit, number, name string) bool {
	unit, isUnit := syntax.ParseUnit(name)
	amount, scale, isNumber := types.ParseDecimal(number)
	add := func(total *int64, each int64) bool {
		product, fits := amount.Mul(types.Int128Of(each))
		whole, fraction := product.QuoRem(types.Pow10(scale))
		*total += whole.Value().Int
		return fits && fraction == types.Int128{} && whole.Abs().Cmp(types.Int128Of(calendarMicros)) < 0 &&
			max(*total, -*total) < calendarMicros
	}
	return isUnit && isNumber && add(&sum.Months, unit.Months) && add(&sum.Days, unit.Days) && add(&sum.Micros, unit.Micros)
}

// outsideCalendar is a result that EachTime refuses.
const outsideCalendar = math.MaxInt64

// Add moves a time by whole months, then by days on the zone's clocks, then by elapsed time.
func (z Zone) Add(x, count int64, unit syntax.Unit) int64 {
	reach := math.Abs(float64(unit.Months))*28*types.MicrosPerDay + math.Abs(float64(unit.Days))*types.MicrosPerDay +
		math.Abs(float64(unit.Micros))
	if reach*math.Abs(float64(count)) > calendarMicros {
		return outsideCalendar
	}
	if unit.Months != 0 || unit.Days != 0 {
		date, sinceMidnight := types.SplitTimestamp(x + z.Offset(x))
		if unit.Months != 0 {
			year, month, day := types.Civil(date)
			month += int(count * unit.Months)
			date = min(FirstOfMonth(year, month)+int64(day)-1, FirstOfMonth(year, month+1)-1)
		}
		x = z.Instant((date+count*unit.Days)*types.MicrosPerDay + sinceMidnight)
	}
	return x + count*unit.Micros
}

// FirstOfMonth takes any month, counting on from the year's January.
func FirstOfMonth(year, month int) int64 {
	return time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix() / SecondsPerDay
}

const SecondsPerDay = types.MicrosPerDay / types.MicrosPerSecond
