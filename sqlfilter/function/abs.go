package function

import (
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
)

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
