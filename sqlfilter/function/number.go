package function

import (
	"fmt"
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter"
)

var (
	powerFunction = simple(types.Double, power, aDouble, aDouble)
	ceilFunction  = rounding{double: math.Ceil, away: func(rest, _ types.Int128) bool { return sign(rest) > 0 }}.toWhole()
)

var numberFunctions = map[string]function{
	"abs":  absFunction,
	"sign": simple(types.SmallInt, signs, aNumber),
	"round": rounding{double: math.Round, away: func(rest, unit types.Int128) bool {
		remaining, _ := unit.Sub(rest.Abs())
		return rest.Abs().Cmp(remaining) >= 0
	}}.toPlaces(),
	"trunc": rounding{double: math.Trunc, away: func(_, _ types.Int128) bool { return false }}.toPlaces(),
	"floor": rounding{double: math.Floor, away: func(rest, _ types.Int128) bool { return sign(rest) < 0 }}.toWhole(),
	"ceil":  ceilFunction, "ceiling": ceilFunction,
	"power": powerFunction, "pow": powerFunction,
	"exp": simple(types.Double, exponential, aDouble),
}

func sign(x types.Int128) int { return x.Cmp(types.Int128{}) }

func signs(c *sqlfilter.Call) error {
	return c.EachRow(func(i int) (types.Value, error) {
		x := c.Args[0].Value(i)
		if c.Args[0].Type.Kind == types.Double {
			return types.Value{Int: vector.Bit(x.Float() > 0) - vector.Bit(x.Float() < 0)}, nil
		}
		return types.Value{Int: int64(sign(x.Int128()))}, nil
	})
}

func doubleAt(c *sqlfilter.Call, arg, row int) float64 { return types.KeyFloat(c.Args[arg].Ints[row]) }

func eachDouble(c *sqlfilter.Call, compute func(row int) float64) error {
	for row := range c.Out.Ints {
		c.Out.Ints[row] = types.FloatKey(compute(row))
	}
	return nil
}

func exponential(c *sqlfilter.Call) error {
	return eachDouble(c, func(row int) float64 { return math.Exp(doubleAt(c, 0, row)) })
}

func power(c *sqlfilter.Call) error {
	return eachDouble(c, func(row int) float64 { return math.Pow(doubleAt(c, 0, row), doubleAt(c, 1, row)) })
}

// rounding is one way to drop digits.
type rounding struct {
	double func(float64) float64
	// away reports whether an exact number moves away from zero, given the part of a unit that is dropped.
	away func(rest, unit types.Int128) bool
}

func (r rounding) toPlaces() function {
	return function{parameters: []parameter{aNumber, aCount}, optional: 1, prepare: r.prepare}
}

func (r rounding) toWhole() function {
	return function{parameters: []parameter{aNumber}, prepare: func(args []sqlfilter.Expr, clock *sqlfilter.Clock) (_ types.Type, _ sqlfilter.Kernel, err error) {
		if args[0].Type().IsInteger() {
			if args[0], err = sqlfilter.NewCast(args[0], types.Of(types.Double), false); err != nil {
				return types.Type{}, nil, err
			}
		}
		return r.prepare(args, clock)
	}}
}

func (r rounding) prepare(args []sqlfilter.Expr, _ *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	t := args[0].Type()
	switch {
	case t.Kind == types.Double:
		return t, r.doubles, nil
	case t.Kind != types.Decimal:
		return t, r.exacts, nil
	case len(args) == 1:
		return types.DecimalOf(int(t.Precision), 0), r.exacts, nil
	}
	places, err := fixed(args[1], "the number of places of a DECIMAL")
	return types.DecimalOf(int(t.Precision), int(min(max(places.Int, 0), int64(t.Scale)))), r.exacts, err
}

func placesAt(c *sqlfilter.Call, row int) int {
	if len(c.Args) == 1 {
		return 0
	}
	return int(countAt(c, 1, row))
}

func (r rounding) doubles(c *sqlfilter.Call) error {
	return eachDouble(c, func(row int) float64 { return types.RoundFloat(doubleAt(c, 0, row), placesAt(c, row), r.double) })
}

func (r rounding) exacts(c *sqlfilter.Call) error {
	from, to := c.Args[0].Type, c.Out.Type
	return c.EachRow(func(row int) (types.Value, error) {
		x, places := c.Args[0].Value(row), placesAt(c, row)
		dropped := int(from.Scale) - places
		switch {
		case dropped <= 0:
			return x, nil
		case dropped > types.MaxPrecision:
			return types.Value{}, nil
		}
		unit := types.Pow10(dropped)
		kept, rest := x.Int128().QuoRem(unit)
		if r.away(rest, unit) {
			kept, _ = kept.Add(types.Int128Of(int64(sign(rest))))
		}
		result, fits := kept.Mul(types.Pow10(int(to.Scale) - places))
		if !fits || !to.Holds(result.Value()) {
			return types.Value{}, sqlfilter.Overflow(fmt.Sprintf("rounding %s", types.Text(from, x)), to)
		}
		return result.Value(), nil
	})
}

var absFunction = function{
	parameters: []parameter{aNumber},
	prepare: func(args []sqlfilter.Expr, _ *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
		return args[0].Type(), magnitudes, nil
	},
}

func magnitudes(c *sqlfilter.Call) error {
	t := c.Out.Type
	return c.EachRow(func(i int) (types.Value, error) {
		x := c.Args[0].Value(i)
		if t.Kind == types.Double {
			return types.FloatValue(math.Abs(x.Float())), nil
		}
		magnitude := x.Int128().Abs().Value()
		if !t.Holds(magnitude) {
			return types.Value{}, sqlfilter.Overflow("abs("+types.Text(t, x)+")", t)
		}
		return magnitude, nil
	})
}
