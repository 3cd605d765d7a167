package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

func TestUsualTermsAddAsAnyDo(t *testing.T) {
	defer func(was bool) { simd.AVX2 = was }(simd.AVX2)
	ways, random := []bool{simd.AVX2, false}, rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, math.Copysign(0, -1), 5e-324, -math.MaxFloat64, math.Inf(-1), math.NaN()}
	for round := range 4000 {
		const groups = 3
		v, g := vector.Of(double), new(grouping)
		want := floatSum{squares: round%2 == 0, groups: make([]bins, groups)}
		middle, spread := random.IntN(2100)-1075, 1<<random.IntN(9)
		for range 50 {
			f, id := math.Ldexp(random.NormFloat64(), middle+random.IntN(spread)), random.Uint32N(groups)
			if random.IntN(100) == 0 {
				f = odd[random.IntN(len(odd))]
			}
			value := types.FloatValue(f)
			if value.Null = random.IntN(8) == 0; !value.Null && f != 0 {
				want.addAny(&want.groups[id], value.Int)
			}
			v.Append(value)
			g.ids = append(g.ids, id)
		}
		for _, simd.AVX2 = range ways {
			got := floatSum{squares: want.squares, groups: make([]bins, groups)}
			if got.add(g, v); !slices.Equal(got.groups, want.groups) {
				t.Fatalf("round %d, BMI %v: got %v, want %v", round, simd.AVX2, got.groups, want.groups)
			}
		}
	}
}
