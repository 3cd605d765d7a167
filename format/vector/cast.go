package vector

import (
	"math"

	"example.com/tablefs/format/types"
)

// Cast makes v hold the rows of another vector, converted as by types.Convert.
// A row that cannot be converted becomes null, and the first such error is
// returned: CAST reports it and TRY_CAST ignores it.
func (v *Vector) Cast(src *Vector, to types.Type) (first error) {
	v.Reset(to, src.Len())
	v.Nulls = append(v.Nulls, src.Nulls...)
	if len(src.High) == 0 && v.castInts(src) {
		return nil
	}
	for i := range src.Len() {
		converted, err := types.Convert(src.Value(i), src.Type, to)
		if err != nil {
			converted = types.NullValue
			if first == nil {
				first = err
			}
		}
		v.Set(i, converted)
	}
	return first
}

// castInts handles the widening casts in tight loops, and declines the rest.
func (v *Vector) castInts(src *Vector) bool {
	from, to := src.Type, v.Type
	switch {
	case from.IsExact() && to.Kind == types.Double:
		unit := math.Pow10(int(from.Scale))
		for i, x := range src.Ints {
			f := float64(x) / unit // which rounds correctly while both are exact
			if uint64(x+1<<53) > 1<<54 || from.Scale > 22 {
				f = types.DecimalFloat(types.Value{Int: x}, int(from.Scale))
			}
			v.Ints[i] = types.FloatKey(f)
		}
		return true
	case from.IsExact() && to.IsExact() && to.Scale >= from.Scale && to.Scale-from.Scale <= 18:
		return v.multiply(src, int64(types.Pow10(int(to.Scale-from.Scale)).Lo))
	case from.Kind == types.Date && to.IsTime() && to.Kind != types.Date:
		return v.multiply(src, types.MicrosPerDay)
	case !from.IsText() && to.Kind == types.String:
		for i, x := range src.Ints {
			if v.Spans[i] = (Span{}); !src.IsNull(i) {
				v.setOwned(i, types.AppendInt(v.owned, from, x))
			}
		}
		return true
	}
	return false
}

// multiply reports false if a product might not fit the vector's type.
func (v *Vector) multiply(src *Vector, factor int64) bool {
	lowest, highest := int64(math.MinInt64), int64(math.MaxInt64)
	if least, greatest := v.Type.Bounds(); greatest.High == 0 {
		lowest, highest = least.Int, greatest.Int
	}
	lowest, highest = lowest/factor, highest/factor
	for i, x := range src.Ints {
		if (x < lowest || x > highest) && !src.IsNull(i) {
			return false
		}
		v.Ints[i] = x * factor
	}
	return true
}
