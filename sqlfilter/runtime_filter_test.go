package sqlfilter_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

func TestWithinAgreesWithItsRanges(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		column := &sqlfilter.ColumnRef{Column: types.Column{Type: types.Of([]types.Kind{types.SmallInt, types.BigInt}[round%2])}}
		shift := r.IntN(62)
		draw := func() int64 { return int64(r.Uint64()) >> shift }
		ranges, values := make([]predicate.Range, r.IntN(30)), vector.Of(column.Type())
		for i := range ranges {
			low := min(draw(), math.MaxInt64-3)
			ranges[i] = predicate.Range{Low: types.Value{Int: low}, High: types.Value{Int: max(low+r.Int64N(3), draw()*int64(i/28))}}
			for _, x := range []int64{low - 1, low, low + 2, draw(), math.MinInt16, math.MaxInt16, math.MaxInt64} {
				if value := (types.Value{Int: x}); column.Type().Holds(value) {
					values.Append(value)
				}
			}
		}
		batch := &vector.Batch{Rows: values.Len(), Columns: []*vector.Vector{values}}
		got, err := new(sqlfilter.Evaluator).Eval(sqlfilter.Within(column, ranges...), batch)
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range values.Ints {
			want := slices.ContainsFunc(ranges, func(r predicate.Range) bool { return r.Low.Int <= x && x <= r.High.Int })
			if got.Value(i) != types.BoolValue(want) {
				t.Fatalf("%d in %v gives %v", x, ranges, got.Value(i))
			}
		}
	}
}

func TestBloomFilterPassesItsValuesAndFewOthers(t *testing.T) {
	const members = 4000
	values := make([]int64, 20*members)
	for i := range values {
		values[i] = int64(i) << 12
	}
	passed := predicate.BloomFilter(values[:members]).Mark(nil, values).Rows(nil)
	if len(passed) < members || passed[members-1] != members-1 || len(passed) > members+len(values)/50 {
		t.Errorf("a member failed, or too many others passed: %d in all", len(passed))
	}
}
