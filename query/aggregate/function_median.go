package aggregate

import "example.com/tablefs/format/types"

var median = function{
	takes:  "values that have an order",
	result: func(t types.Type) (types.Type, bool) { return medianType(t), !t.IsNested() },
	// The stage gives each group one value, which any extreme then keeps.
	bind: func(a argument) finisher { return copyOf(a.through(medianStage).state(least)) },
}

func medianType(t types.Type) types.Type {
	switch {
	case t.IsInteger(), t.Kind == types.Null:
		return double
	case t.IsTime():
		return instantType(t)
	}
	return t
}

// midway is the median of a group whose middle values are lower and upper.
func midway(t types.Type, lower, upper types.Value) types.Value {
	switch {
	case t.IsInteger():
		return types.FloatValue(float64(lower.Int)/2 + float64(upper.Int)/2)
	case t.IsTime():
		return meanInstant(t, types.Int128Of(lower.Int+upper.Int), 2)
	case lower == upper:
	case t.Kind == types.Double:
		return types.FloatValue(lower.Float()/2 + upper.Float()/2)
	case t.Kind == types.Decimal:
		// The magnitude of the sum fits 128 bits even where its sign does not.
		total, fits := lower.Int128().Add(upper.Int128())
		negative := total.Hi < 0 == fits
		if negative {
			total = total.Neg()
		}
		half := types.Int128{Hi: int64(uint64(total.Hi) >> 1), Lo: total.Lo>>1 | uint64(total.Hi)<<63}
		if negative {
			half = half.Neg()
		}
		return half.Value()
	}
	return lower
}
