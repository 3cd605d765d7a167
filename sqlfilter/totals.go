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
		return newArithmetic(syntax.Divide, sum, count)
	}
	o, unit := newCall("avg", types.Of(types.Double), []Expr{sum, count}), math.Pow10(int(sum.Type().Scale))
	o.kernel = func(c *call) error {
		return c.eachRow(func(row int) (types.Value, error) {
			total := c.args[0].Value(row)
			dividend := float64(total.Int)
			if total.High != 0 {
				dividend, _ = new(big.Float).SetInt(total.Int128().Big()).Float64()
			}
			return types.FloatValue(dividend / (float64(c.args[1].Ints[row]) * unit)), nil
		})
	}
	return o.build()
}

// AsCount turns a sum of counts into a count: a BIGINT, and 0 where there was nothing to add.
func AsCount(sum Expr) (Expr, error) {
	var utc *Clock
	count, err := utc.cast(sum, types.Of(types.BigInt), false)
	if err != nil {
		return nil, err
	}
	return newCoalesce(utc, []Expr{count, newConstant(count.Type(), types.Value{})})
}
