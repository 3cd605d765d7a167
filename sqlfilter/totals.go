package sqlfilter

import (
	"math"
	"math/big"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
)

// Average divides a sum by a count, to the same last digit as avg.
func Average(sum, count Expr) (Expr, error) {
	if sum.Type().Kind != types.Decimal {
		return NewArithmetic(syntax.Divide, sum, count)
	}
	o, unit := NewCall("avg", types.Of(types.Double), []Expr{sum, count}), math.Pow10(int(sum.Type().Scale))
	o.Kernel = func(c *Call) error {
		return c.EachRow(func(row int) (types.Value, error) {
			total := c.Args[0].Value(row)
			dividend := float64(total.Int)
			if total.High != 0 {
				dividend, _ = new(big.Float).SetInt(total.Int128().Big()).Float64()
			}
			return types.FloatValue(dividend / (float64(c.Args[1].Ints[row]) * unit)), nil
		})
	}
	return o.Build()
}

// AsCount turns a sum of counts into a count: a BIGINT, and 0 where there was nothing to add.
func AsCount(sum Expr) (Expr, error) {
	var utc *Clock
	count, err := utc.Cast(sum, types.Of(types.BigInt))
	if err != nil {
		return nil, err
	}
	return NewCoalesce(utc, []Expr{count, NewConstant(count.Type(), types.Value{})})
}
