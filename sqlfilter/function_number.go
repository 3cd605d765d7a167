package sqlfilter

import (
	"fmt"
	"math"

	"example.com/tablefs/format/types"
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

func signs(c *call) error {
	return c.eachRow(func(i int) (types.Value, error) {
		x := c.args[0].Value(i)
		if c.args[0].Type.Kind == types.Double {
			return types.Value{Int: bit(x.Float() > 0) - bit(x.Float() < 0)}, nil
		}
		return types.Value{Int: int64(sign(x.Int128()))}, nil
	})
}

func (c *call) double(arg, row int) float64 { return types.KeyFloat(c.args[arg].Ints[row]) }

func (c *call) eachDouble(compute func(row int) float64) error {
	for row := range c.out.Ints {
		c.out.Ints[row] = types.FloatKey(compute(row))
	}
	return nil
}

func exponential(c *call) error {
	return c.eachDouble(func(row int) float64 { return math.Exp(c.double(0, row)) })
}

func power(c *call) error {
	return c.eachDouble(func(row int) float64 { return math.Pow(c.double(0, row), c.double(1, row)) })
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
	return function{parameters: []parameter{aNumber}, prepare: func(args []Expr, clock *Clock) (_ types.Type, _ kernel, err error) {
		if args[0].Type().IsInteger() {
			if args[0], err = newCast(args[0], types.Of(types.Double), false); err != nil {
				return types.Type{}, nil, err
			}
		}
		return r.prepare(args, clock)
	}}
}

func (r rounding) prepare(args []Expr, _ *Clock) (types.Type, kernel, error) {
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

func (c *call) places(row int) int {
	if len(c.args) == 1 {
		return 0
	}
	return int(c.count(1, row))
}

func (r rounding) doubles(c *call) error {
	return c.eachDouble(func(row int) float64 { return types.RoundFloat(c.double(0, row), c.places(row), r.double) })
}

func (r rounding) exacts(c *call) error {
	from, to := c.args[0].Type, c.out.Type
	return c.eachRow(func(row int) (types.Value, error) {
		x, places := c.args[0].Value(row), c.places(row)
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
			return types.Value{}, overflow(fmt.Sprintf("rounding %s", types.Text(from, x)), to)
		}
		return result.Value(), nil
	})
}
