package aggregate

import (
	"math"
	"math/big"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// spread is a variance, or its root, of a sample or of a whole population.
type spread struct{ sample, root bool }

func (s spread) function() function {
	return function{
		takes:  "numbers",
		result: func(t types.Type) (types.Type, bool) { return double, isNumeric(t) },
		bind:   s.bind,
	}
}

func (s spread) bind(a argument) finisher {
	counted, sums, squares := a.counted(), a.state(floatSums), a.state(squareSums)
	var lost int64 // degrees of freedom
	if s.sample {
		lost = 1
	}
	return func(out *vector.Vector, states []*vector.Vector) error {
		return eachGroup(out, counted.into(out.Ints, states), 1+lost, func(i int, n int64) (types.Value, error) {
			return types.FloatValue(s.of(binsAt(states[sums:], i), binsAt(states[squares:], i), n, n-lost)), nil
		})
	}
}

// of uses the textbook formula, whose cancellation is harmless since the sums keep
// twice the digits of a DOUBLE wherever the values lie close together.
func (s spread) of(sum, squares bins, n, freedom int64) float64 {
	if sum.special != 0 {
		return math.NaN()
	}
	const precision = 640
	total := sum.big(precision, leastExponent)
	v := squares.big(precision, 2*leastExponent)
	v.Mul(v, new(big.Float).SetInt64(n)).Sub(v, total.Mul(total, total))
	if v.Sign() <= 0 {
		return 0
	}
	v.SetPrec(64).Quo(v, new(big.Float).SetInt64(n)).Quo(v, new(big.Float).SetInt64(freedom))
	// The root is taken apart from the exponent, since the variance may lie beyond a DOUBLE.
	exponent := v.MantExp(v)
	fraction, _ := v.Float64()
	if s.root {
		return math.Ldexp(math.Sqrt(math.Ldexp(fraction, exponent&1)), exponent>>1)
	}
	return math.Ldexp(fraction, exponent)
}
