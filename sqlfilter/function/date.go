package function

import (
	"fmt"
	"time"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

var (
	aPart = parameter{name: "part", accepts: types.Type.IsString}

	datePartFunction  = function{parameters: []parameter{aPart, aTime}, prepare: prepareDatePart}
	dateTruncFunction = function{parameters: []parameter{aPart, aTime}, prepare: prepareDateTrunc}
	dateDiffFunction  = function{parameters: []parameter{aPart, aTime, aTime}, prepare: prepareDateDiff}
)

var dateFunctions = map[string]function{
	"date_part": datePartFunction, "datepart": datePartFunction,
	"date_trunc": dateTruncFunction, "datetrunc": dateTruncFunction,
	"date_diff": dateDiffFunction, "datediff": dateDiffFunction,
	"last_day":  {parameters: []parameter{aTime}, prepare: prepareLastDay},
	"make_date": simple(types.Date, makeDate, aCount, aCount, aCount),
	"epoch":     simple(types.Double, epoch, aTime),
	"strftime":  {parameters: []parameter{aTime, someText}, prepare: prepareStrftime},
	"strptime":  {parameters: []parameter{someText, someText}, prepare: prepareStrptime},
}

// datePart is one number out of a time on the clocks.
type datePart func(date, sinceMidnight int64) int64

var dateParts = map[string]datePart{
	"millennium": civilPart(func(year, _, _ int) int { return (year + 999) / 1000 }),
	"century":    civilPart(func(year, _, _ int) int { return (year + 99) / 100 }),
	"decade":     civilPart(func(year, _, _ int) int { return year / 10 }),
	"year":       civilPart(func(year, _, _ int) int { return year }),
	"quarter":    civilPart(func(_, month, _ int) int { return (month + 2) / 3 }),
	"month":      civilPart(func(_, month, _ int) int { return month }),
	"day":        dayOfMonth, "dayofmonth": dayOfMonth,
	"week": isoWeek, "weekofyear": isoWeek,
	"isoyear":   func(date, _ int64) int64 { year, _ := midnight(date).ISOWeek(); return int64(year) },
	"dayofweek": dayOfWeek, "dow": dayOfWeek, "weekday": dayOfWeek,
	"isodow":    func(date, _ int64) int64 { return dayOfWeek(date-1, 0) + 1 },
	"dayofyear": dayOfYear, "doy": dayOfYear,
	"hour":        func(_, t int64) int64 { return t / 3600e6 },
	"minute":      func(_, t int64) int64 { return t / 60e6 % 60 },
	"second":      func(_, t int64) int64 { return t / 1e6 % 60 },
	"millisecond": func(_, t int64) int64 { return t % 60e6 / 1000 },
	"microsecond": func(_, t int64) int64 { return t % 60e6 },
}

func civilPart(pick func(year, month, day int) int) datePart {
	return func(date, _ int64) int64 { return int64(pick(types.Civil(date))) }
}

var dayOfMonth = civilPart(func(_, _, day int) int { return day })

func isoWeek(date, _ int64) int64 { _, week := midnight(date).ISOWeek(); return int64(week) }

func dayOfWeek(date, _ int64) int64 { return (date%7 + 11) % 7 }

func dayOfYear(date, _ int64) int64 { return int64(midnight(date).YearDay()) }

func midnight(date int64) time.Time { return time.Unix(date*sqlfilter.SecondsPerDay, 0).UTC() }

func floorDiv(x, by int64) int64 { return x/by - vector.Bit(x%by < 0) }

// partFunctions makes year(x) and its like.
func partFunctions() map[string]function {
	all := map[string]function{}
	for name, part := range dateParts {
		all[name] = function{parameters: []parameter{aTime}, prepare: func(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
			return types.Of(types.BigInt), part.kernel(clock.ZoneOf(args[0])), nil
		}}
	}
	return all
}

// kernel takes the part from the last argument.
func (part datePart) kernel(z sqlfilter.Zone) sqlfilter.Kernel {
	days := &dayTable[int64]{compute: func(date int64) int64 { return part(date, 0) }}
	return func(c *sqlfilter.Call) error {
		times := c.Args[len(c.Args)-1]
		if times.Type.Kind == types.Date {
			days.fill(c.Out.Ints, times.Ints)
			return nil
		}
		for i, x := range times.Ints {
			c.Out.Ints[i] = part(types.SplitTimestamp(x + z.Offset(x)))
		}
		return nil
	}
}

func prepareDatePart(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	word, err := fixed(args[0], "the part")
	name := syntax.UnitName(word.Text)
	part, known := dateParts[name]
	switch {
	case name == "epoch":
		return types.Of(types.Double), epoch, nil
	case err == nil && !known && !word.Null:
		err = fmt.Errorf("%s is not a part of a date; use year, quarter, month, week, day, dayofweek, dayofyear, "+
			"hour, minute, second or epoch", args[0])
	}
	return types.Of(types.BigInt), part.kernel(clock.ZoneOf(args[1])), err
}

func epoch(c *sqlfilter.Call) error {
	times := c.Args[len(c.Args)-1]
	for i, x := range times.Ints {
		c.Out.Ints[i] = types.FloatKey(float64(sqlfilter.Micros(times.Type, types.Value{Int: x})) / types.MicrosPerSecond)
	}
	return nil
}

func fixedUnit(arg sqlfilter.Expr) (syntax.Unit, error) {
	word, err := fixed(arg, "the part")
	unit, known := syntax.ParseUnit(word.Text)
	if err == nil && !known && !word.Null {
		err = fmt.Errorf("%s is not a unit of time; use year, quarter, month, week, day, hour, minute or second", arg)
	}
	return unit, err
}

// periodOf numbers the years, weeks or other periods, and returns the one that holds a time. Weeks begin on Monday.
func periodOf(wall int64, unit syntax.Unit) int64 {
	date, _ := types.SplitTimestamp(wall)
	switch {
	case unit.Months > 0:
		year, month, _ := types.Civil(date)
		return int64(year*12+month-1) / unit.Months
	case unit.Days > 0:
		return floorDiv(date-aMonday, unit.Days)
	}
	return floorDiv(wall, unit.Micros)
}

const aMonday = 4 // 1970-01-05

func prepareDateTrunc(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	unit, err := fixedUnit(args[0])
	t := &truncation{unit: unit, zone: clock.ZoneOf(args[1])}
	t.days.compute = func(date int64) int64 { return t.of(types.Of(types.Date), date) }
	return types.Of(max(args[1].Type().Kind, types.Timestamp)), t.kernel, err
}

// truncation finds the start of the period that a time is in.
type truncation struct {
	unit syntax.Unit
	zone sqlfilter.Zone
	days dayTable[int64]
}

func (t *truncation) of(typ types.Type, x int64) int64 {
	switch period := periodOf(t.zone.Wall(typ, x), t.unit); {
	case t.unit.Months > 0:
		return t.zone.Instant(sqlfilter.FirstOfMonth(0, int(period*t.unit.Months)+1) * types.MicrosPerDay)
	case t.unit.Days > 0:
		return t.zone.Instant((period*t.unit.Days + aMonday) * types.MicrosPerDay)
	default:
		return period*t.unit.Micros - t.zone.Offset(x)
	}
}

func (t *truncation) kernel(c *sqlfilter.Call) error {
	times := c.Args[1]
	if t.zone.Location == nil && len(times.Ints) > 0 && t.inUTC(c.Out.Ints, times) {
		return nil
	}
	return c.EachTime(func(row int) int64 { return t.of(times.Type, times.Ints[row]) })
}

// inUTC takes every row, null or not, and reports whether all the results are valid times.
func (t *truncation) inUTC(out []int64, times *vector.Vector) bool {
	switch {
	case times.Type.Kind == types.Date:
		t.days.fill(out, times.Ints)
	case t.unit.Months > 0 || t.unit.Days > 0:
		for i, x := range times.Ints {
			out[i], _ = types.SplitTimestamp(x)
		}
		t.days.fill(out, out)
	default:
		for i, x := range times.Ints {
			out[i] = floorDiv(x, t.unit.Micros) * t.unit.Micros
		}
	}
	least, greatest := kernel.MinMax(out)
	lowest, highest := types.Of(types.Timestamp).Bounds()
	return lowest.Int <= least && greatest <= highest.Int
}

func prepareDateDiff(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	unit, err := fixedUnit(args[0])
	if err != nil {
		return types.Type{}, nil, err
	}
	times, err := clock.Unify(args[1:]...)
	if err != nil {
		return types.Type{}, nil, err
	}
	copy(args[1:], times)
	z := clock.ZoneOf(args[1])
	return types.Of(types.BigInt), func(c *sqlfilter.Call) error {
		return c.EachRow(func(row int) (types.Value, error) {
			t, from, to := c.Args[1].Type, c.Args[1].Ints[row], c.Args[2].Ints[row]
			start, end := z.Wall(t, from), z.Wall(t, to)
			switch {
			case unit.Days > 0: // Weeks are whole ones, not Mondays passed.
				return types.Value{Int: (floorDiv(end, types.MicrosPerDay) - floorDiv(start, types.MicrosPerDay)) / unit.Days}, nil
			case unit.Micros > 0: // Hours are those that passed, even if the clocks changed.
				end += z.Offset(from) - z.Offset(to)
			}
			return types.Value{Int: periodOf(end, unit) - periodOf(start, unit)}, nil
		})
	}, nil
}

func prepareLastDay(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	z := clock.ZoneOf(args[0])
	return types.Of(types.Date), func(c *sqlfilter.Call) error {
		return c.EachTime(func(row int) int64 {
			date, _ := types.SplitTimestamp(z.Wall(c.Args[0].Type, c.Args[0].Ints[row]))
			year, month, _ := types.Civil(date)
			return sqlfilter.FirstOfMonth(year, month+1) - 1
		})
	}, nil
}

func makeDate(c *sqlfilter.Call) error {
	return c.EachRow(func(row int) (types.Value, error) {
		year, month, day := c.Args[0].Ints[row], c.Args[1].Ints[row], c.Args[2].Ints[row]
		date, ok := types.DateOf(int(year), int(month), int(day))
		if !ok {
			return types.Value{}, fmt.Errorf("there is no day %d-%d-%d", year, month, day)
		}
		return types.Value{Int: date}, nil
	})
}
