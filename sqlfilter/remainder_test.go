package sqlfilter

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRemaindersByOneDivisor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		operand := rapid.OneOf(rapid.Int64Range(1, 1<<32-1), rapid.Int64Range(1<<32-9, 1<<32+1), rapid.Int64Range(-3, -1))
		xs, y := rapid.SliceOfN(operand, 1, 3).Draw(t, "xs"), operand.Draw(t, "y")
		out := make([]int64, len(xs))
		if !remainderInts(out, xs, slices.Repeat([]int64{y}, len(xs))) {
			t.Fatal("refused")
		}
		for i, x := range xs {
			if out[i] != x%y {
				t.Fatalf("%d %% %d gave %d", x, y, out[i])
			}
		}
	})
}
