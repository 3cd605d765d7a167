package aggregate

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
)

// medianByGroup returns a function that gives the median of each group's values.
func medianByGroup(v *vector.Vector, ids []uint32, groups int) func(group int) types.Value {
	starts := make([]int, groups+2)
	for row, id := range ids {
		if !v.IsNull(row) {
			starts[id+2]++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	// Integers are arranged themselves, and other values by their rows.
	narrow, items := len(v.Ints) > 0 && len(v.High) == 0, make([]int64, starts[groups+1])
	for row, id := range ids {
		if !v.IsNull(row) {
			if items[starts[id+1]] = int64(row); narrow {
				items[starts[id+1]] = v.Ints[row]
			}
			starts[id+1]++
		}
	}
	return func(group int) types.Value {
		own := items[starts[group]:starts[group+1]]
		lower, upper := (len(own)-1)/2, len(own)/2
		switch {
		case len(own) == 0:
			return types.NullValue
		case narrow:
			selectRank(own, lower)
			return midway(v.Type, types.Value{Int: own[lower]}, types.Value{Int: slices.Min(own[upper:])})
		case v.Type.IsText():
			slices.SortFunc(own, func(a, b int64) int { return bytes.Compare(v.Bytes(int(a)), v.Bytes(int(b))) })
		default:
			slices.SortFunc(own, func(a, b int64) int { return types.Compare(v.Value(int(a)), v.Value(int(b))) })
		}
		return midway(v.Type, v.Value(int(own[lower])), v.Value(int(own[upper])))
	}
}

// selectRank puts at xs[rank] what sorting would, with nothing smaller after it.
// Random pivots keep any order of input from being slow.
func selectRank(xs []int64, rank int) {
	for len(xs) > 12 {
		pivot := xs[rand.IntN(len(xs))]
		below := moveToFront(xs, pivot, false)
		if rank < below {
			xs = xs[:below]
			continue
		}
		through := below + moveToFront(xs[below:], pivot, true)
		if rank < through {
			return
		}
		xs, rank = xs[through:], rank-through
	}
	slices.Sort(xs)
}

// moveToFront moves the values below a pivot, or up to it, and returns how many they are.
func moveToFront(xs []int64, pivot int64, inclusive bool) (n int) {
	if inclusive {
		if pivot == math.MaxInt64 {
			return len(xs)
		}
		pivot++
	}
	for i, x := range xs {
		xs[i], xs[n] = xs[n], x
		step := 0
		if x < pivot {
			step = 1
		}
		n += step
	}
	return n
}

// pivotCount is how many times a pair of passes narrows the search for a rank.
const pivotCount = 256

// medianByPasses finds the median of a column that does not fit in memory.
func medianByPasses(ctx context.Context, buffer *exec.Buffer, column int, t types.Type) (types.Value, error) {
	// each visits the values between two bounds, where null is no bound.
	each := func(above, below types.Value, visit func(types.Value)) error {
		return buffer.Each(ctx, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				if x := batch.Columns[column].Value(row); types.Compare(x, below) < 0 && (above.Null || types.Compare(x, above) > 0) {
					visit(x)
				}
			}
			return nil
		})
	}
	n := 0
	if err := each(types.NullValue, types.NullValue, func(types.Value) { n++ }); n == 0 || err != nil {
		return types.NullValue, err
	}
	lower, err := rankByPasses(each, (n-1)/2)
	upper := lower
	if n%2 == 0 && err == nil {
		upper, err = rankByPasses(each, n/2)
	}
	return midway(t, lower, upper), err
}

// rankByPasses samples pivots, counts the values at and between them, and goes on between the two that enclose the rank.
func rankByPasses(each func(above, below types.Value, visit func(types.Value)) error, rank int) (types.Value, error) {
	above, below := types.NullValue, types.NullValue
	for {
		pivots, seen := make([]types.Value, 0, pivotCount), 0
		err := each(above, below, func(x types.Value) {
			if seen++; seen <= pivotCount {
				pivots = append(pivots, x)
			} else if i := rand.IntN(seen); i < pivotCount {
				pivots[i] = x
			}
		})
		if err != nil {
			return types.NullValue, err
		}
		slices.SortFunc(pivots, types.Compare)
		counts := make([]int, 2*len(pivots)+1) // before the first pivot, at it, before the second...
		err = each(above, below, func(x types.Value) {
			if i, equal := slices.BinarySearchFunc(pivots, x, types.Compare); equal {
				counts[2*i+1]++
			} else {
				counts[2*i]++
			}
		})
		if err != nil {
			return types.NullValue, err
		}
		bucket := 0
		for ; rank >= counts[bucket]; bucket++ {
			rank -= counts[bucket]
		}
		if bucket%2 == 1 {
			return pivots[bucket/2], nil
		}
		if bucket > 0 {
			above = pivots[bucket/2-1]
		}
		if bucket/2 < len(pivots) {
			below = pivots[bucket/2]
		}
	}
}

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
