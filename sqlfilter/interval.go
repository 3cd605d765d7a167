package sqlfilter

import (
	"math"
	"regexp"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// An INTERVAL is not a type: it exists only as what is added to a date or a timestamp.

func asInterval(n syntax.Node) *syntax.Call {
	switch n := n.(type) {
	case *syntax.Group:
		return asInterval(n.Inner)
	case *syntax.Call:
		if n.Name == syntax.IntervalCall {
			return n
		}
	}
	return nil
}

// binary binds the operators from || to %.
func (b *binder) binary(n *syntax.Binary) (Expr, error) {
	left, right := asInterval(n.Left), asInterval(n.Right)
	switch {
	case right != nil && (n.Op == syntax.Add || n.Op == syntax.Subtract):
		return b.on(n.Left, func(start Expr) (Expr, error) { return b.shift(start, n.Op, right) })
	case left != nil && n.Op == syntax.Add:
		return b.on(n.Right, func(start Expr) (Expr, error) { return b.shift(start, n.Op, left) })
	}
	operands, err := bindAll([]syntax.Node{n.Left, n.Right}, b.bind)
	if err != nil {
		return nil, err
	}
	if n.Op == syntax.Concat {
		return newConcat(operands[0], operands[1])
	}
	return newArithmetic(n.Op, operands[0], operands[1])
}

func (b *binder) shift(start Expr, op syntax.Op, n *syntax.Call) (Expr, error) {
	start, err := adaptLiteral(start, types.Of(types.Timestamp))
	if err != nil {
		return nil, err
	}
	if t := start.Type(); !t.IsTime() && t.Kind != types.Null {
		return nil, fault.Invalid.Errorf("an INTERVAL needs a date or a timestamp, but %s is a %s", enclose(start), t)
	}
	count, unit, spelled, err := b.interval(n)
	if err != nil {
		return nil, err
	}
	z, sign := zone{}, 1-2*bit(op == syntax.Subtract)
	if unit.Months != 0 || unit.Days != 0 {
		z = b.clock.zoneOf(start)
	}
	return (&operation{
		node:  newNode(types.Of(max(start.Type().Kind, types.Timestamp)), start, count),
		spell: func() string { return enclose(start) + " " + string(op) + " INTERVAL " + spelled },
		kernel: func(c *call) error {
			return c.eachTime(func(row int) int64 {
				return z.add(micros(c.args[0].Type, c.args[0].Value(row)), sign*c.args[1].Ints[row], unit)
			})
		},
	}).build()
}

// interval returns an INTERVAL as a count of some length, and its spelling.
func (b *binder) interval(n *syntax.Call) (count Expr, unit syntax.Unit, spelled string, err error) {
	name := "second"
	if word, ok := n.Args[len(n.Args)-1].(*syntax.String); ok && len(n.Args) == 2 {
		name = syntax.UnitName(word.Text)
	}
	if quoted, ok := n.Args[0].(*syntax.String); ok {
		text := quoted.Text
		if len(n.Args) == 2 {
			text += " " + name
		}
		if unit, ok = parseInterval(text); !ok {
			err = fault.Invalid.Errorf("cannot read %s; write the likes of INTERVAL 3 DAY or INTERVAL '1 year 2 months 03:00:00', "+
				"with a fraction only of hours or less", b.source(n))
		}
		return newConstant(types.Of(types.BigInt), types.Value{Int: 1}), unit, syntax.QuoteString(text), err
	}
	if count, err = b.bindAsSQL(n.Args[0]); err != nil {
		return nil, unit, "", err
	}
	if len(n.Args) < 2 || !isWhole(count.Type()) && count.Type().Kind != types.Null {
		return nil, unit, "", fault.Invalid.Errorf("%s needs a whole number and a unit, as in INTERVAL 3 DAY", b.source(n))
	}
	unit, _ = syntax.ParseUnit(name)
	spelled = "(" + count.String() + ") " + strings.ToUpper(name)
	count, err = newCast(count, types.Of(types.BigInt), false)
	return count, unit, spelled, err
}

var intervalTerm = regexp.MustCompile(`^\s*(?:([-+]?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?|([-+]?\d+(?:\.\d+)?)\s*([a-zA-Z]+))\s*`)

func parseInterval(text string) (sum syntax.Unit, ok bool) {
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

// outsideCalendar is a result that eachTime refuses.
const outsideCalendar = math.MaxInt64

// add moves a time by whole months, then by days on the zone's clocks, then by elapsed time.
func (z zone) add(x, count int64, unit syntax.Unit) int64 {
	reach := math.Abs(float64(unit.Months))*28*types.MicrosPerDay + math.Abs(float64(unit.Days))*types.MicrosPerDay +
		math.Abs(float64(unit.Micros))
	if reach*math.Abs(float64(count)) > calendarMicros {
		return outsideCalendar
	}
	if unit.Months != 0 || unit.Days != 0 {
		date, sinceMidnight := types.SplitTimestamp(x + z.offset(x))
		if unit.Months != 0 {
			year, month, day := types.Civil(date)
			month += int(count * unit.Months)
			date = min(firstOfMonth(year, month)+int64(day)-1, firstOfMonth(year, month+1)-1)
		}
		x = z.instant((date+count*unit.Days)*types.MicrosPerDay + sinceMidnight)
	}
	return x + count*unit.Micros
}
