package aggregate

import (
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var sum = function{
	takes: "numbers",
	result: func(t types.Type) (types.Type, bool) {
		if t.Kind == types.Double {
			return t, true
		}
		return types.DecimalOf(types.MaxPrecision, int(t.Scale)), isNumeric(t) || t.Kind == types.Boolean
	},
	bind: func(a argument) finisher {
		if a.typ.Kind == types.Double {
			return sumOfDoubles(a, func(total float64, _ int64) float64 { return total })
		}
		counted, at := a.counted(), a.state(exactSums)
		return func(out *vector.Vector, states []*vector.Vector) error {
			counts, totals := counted.into(out.Ints, states), exactTotals(states[at:])
			if totals.narrow() {
				for i, n := range counts {
					if out.Ints[i] = totals[0].Ints[i]; n == 0 {
						out.SetNull(i)
					}
				}
				return nil
			}
			return eachGroup(out, counts, 1, func(i int, _ int64) (types.Value, error) {
				total, ok := totals.value(i)
				if !ok || !out.Type.Holds(total) {
					return total, fmt.Errorf("the sum overflows %s; cast the argument to DOUBLE", out.Type)
				}
				return total, nil
			})
		}
	},
}

func sumOfDoubles(a argument, result func(total float64, n int64) float64) finisher {
	counted, at := a.counted(), a.state(floatSums)
	return func(out *vector.Vector, states []*vector.Vector) error {
		return eachGroup(out, counted.into(out.Ints, states), 1, func(i int, n int64) (types.Value, error) {
			total := binsAt(states[at:], i)
			return types.FloatValue(result(total.float(), n)), nil
		})
	}
}
