package aggregate

import (
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var avg = function{
	takes: "numbers, dates or timestamps",
	result: func(t types.Type) (types.Type, bool) {
		if t.IsTime() {
			return instantType(t), true
		}
		return double, isNumeric(t)
	},
	bind: func(a argument) finisher {
		if a.typ.Kind == types.Double {
			return sumOfDoubles(a, func(total float64, n int64) float64 { return total / float64(n) })
		}
		counted, at := a.counted(), a.state(exactSums)
		return func(out *vector.Vector, states []*vector.Vector) error {
			return eachGroup(out, counted.into(out.Ints, states), 1, func(i int, n int64) (types.Value, error) {
				totals := exactTotals(states[at:])
				if a.typ.IsTime() {
					total, _ := totals.value(i) // No number of instants overflows 128 bits.
					return meanInstant(a.typ, total.Int128(), n), nil
				}
				return types.FloatValue(exactMean(totals, i, n, int(a.typ.Scale))), nil
			})
		}
	},
}

// exactMean leaves the scale to the divisor. Both operands are then whole, and as a
// rule exact, so the mean of 0.1, 0.1 and 0.1 is 0.1.
func exactMean(totals exactTotals, i int, n int64, scale int) float64 {
	total, fits := totals.value(i)
	dividend := float64(total.Int)
	if !fits || total.High != 0 {
		dividend, _ = totals.big(i).Float64()
	}
	return dividend / (float64(n) * math.Pow10(scale))
}

// instantType is the type of a time that lies between two of type t.
func instantType(t types.Type) types.Type { return types.Of(max(t.Kind, types.Timestamp)) }

// meanInstant rounds halves away from zero.
func meanInstant(t types.Type, total types.Int128, n int64) types.Value {
	if t.Kind == types.Date {
		total, _ = total.Mul(types.Int128Of(types.MicrosPerDay))
	}
	mean, rest := total.QuoRem(types.Int128Of(n))
	if 2*rest.Abs().Lo >= uint64(n) {
		mean, _ = mean.Add(types.Int128Of(total.Hi>>63 | 1))
	}
	return mean.Value()
}
