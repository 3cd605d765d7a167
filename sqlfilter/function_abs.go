package sqlfilter

import (
	"math"

	"example.com/tablefs/format/types"
)

var absFunction = function{
	parameters: []parameter{aNumber},
	prepare:    func(args []Expr, _ *Clock) (types.Type, kernel, error) { return args[0].Type(), magnitudes, nil },
}

func magnitudes(c *call) error {
	t := c.out.Type
	return c.eachRow(func(i int) (types.Value, error) {
		x := c.args[0].Value(i)
		if t.Kind == types.Double {
			return types.FloatValue(math.Abs(x.Float())), nil
		}
		magnitude := x.Int128().Abs().Value()
		if !t.Holds(magnitude) {
			return types.Value{}, overflow("abs("+types.Text(t, x)+")", t)
		}
		return magnitude, nil
	})
}
