package kernel

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/simd"
)

func TestPowersAreAsCloseAsStated(t *testing.T) {
	for i, power := range Powers {
		n := int64(i - PowerReach)
		want := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(max(n, -n)), nil))
		if n < 0 {
			want.Inv(want)
		}
		got := new(big.Rat).SetFloat64(power.High)
		got.Add(got, new(big.Rat).SetFloat64(power.Low))
		if off, _ := got.Quo(got.Sub(got, want), want).Float64(); math.Abs(off) > 0x1p-96 {
			t.Errorf("10^%d is off by %g", n, off)
		}
	}
}

type doubleKind struct {
	next func() float64
	left float64 // the share that may be left to strconv
}

func someDoubles(r *rand.Rand) map[string]doubleKind {
	near := func(f float64) float64 { return math.Float64frombits(math.Float64bits(f) + r.Uint64N(5) - 2) }
	edges := []float64{0, math.NaN(), math.Inf(1), math.MaxFloat64, 5e-324, 0x1p-1022, 1e23, 1 << 53, 1e16, 1e-4, 1e100, 1e-100}
	return map[string]doubleKind{
		"any bits":      {func() float64 { return math.Float64frombits(r.Uint64()) }, 0.08},
		"normal":        {r.NormFloat64, 0.001},
		"scaled":        {func() float64 { return r.Float64() * math.Pow10(r.IntN(50)-25) }, 0.05},
		"short":         {func() float64 { return float64(r.Int64N(1<<r.IntN(40))) / math.Pow10(r.IntN(12)) }, 0.01},
		"whole":         {func() float64 { return float64(r.Uint64() >> r.IntN(64)) }, 0.1},
		"few bits":      {func() float64 { return math.Ldexp(float64(r.Int64N(2<<r.IntN(53))), r.IntN(140)-90) }, 0.2},
		"powers of two": {func() float64 { return near(math.Ldexp(1, r.IntN(2098)-1074)) }, 0.3},
		"powers of ten": {func() float64 { return near(float64(1+r.IntN(9)) * math.Pow10(r.IntN(630)-323)) }, 0.1},
		"edges":         {func() float64 { return near(edges[r.IntN(len(edges))]) }, 1},
	}
}

func TestDoublesPrintAsStrconvDoes(t *testing.T) {
	const groups = 5000
	defer func(was bool) { simd.AVX512 = was }(simd.AVX512)
	ways := []bool{simd.AVX512, false}
	r := rand.New(rand.NewPCG(1, 2))
	for name, kind := range someDoubles(r) {
		*r = *rand.New(rand.NewPCG(uint64(len(name)), 2))
		var keys [DoubleGroup]int64
		var want [DoubleGroup][]byte
		leftOut := 0
		for group := range groups {
			for i := range keys {
				keys[i] = types.FloatKey(math.Copysign(kind.next(), r.Float64()-0.5))
				want[i] = append(types.AppendInt(want[i][:0], types.Of(types.Double), keys[i]), ',')
			}
			for _, simd.AVX512 = range ways {
				leftOut += checkDoubles(t, keys[:DoubleGroup-group%9], want[:])
			}
		}
		if share := float64(leftOut) / float64(groups*DoubleGroup*len(ways)); share > kind.left {
			t.Errorf("%s: %.3f of the doubles were left out", name, share)
		}
	}
}

func checkDoubles(t *testing.T, keys []int64, want [][]byte) (leftOut int) {
	var lanes [DoubleGroup * DoubleRoom]byte
	var ends [DoubleGroup]int
	for i := range ends {
		ends[i] = i * DoubleRoom
	}
	left, wantWidth := PrintDoubles(lanes[:], ends[:], keys), 0
	for i := range keys {
		text := want[i]
		if left>>i&1 != 0 {
			text = nil
		}
		if got := lanes[i*DoubleRoom : ends[i]]; string(got) != string(text) {
			t.Fatalf("SIMD %v: printed %q, want %q", simd.AVX512, got, text)
		}
		wantWidth += max(len(text)-1, 0)
	}
	if width, unmeasured := MeasureDoubles(keys); width != wantWidth || unmeasured != left {
		t.Fatalf("SIMD %v: measured %d without %b, want %d without %b", simd.AVX512, width, unmeasured, wantWidth, left)
	}
	return bits.OnesCount64(left)
}

func BenchmarkDoubles(b *testing.B) {
	defer func(was bool) { simd.AVX512 = was }(simd.AVX512)
	r := rand.New(rand.NewPCG(1, 2))
	keys, lanes := make([]int64, 1<<14), make([]byte, DoubleGroup*DoubleRoom)
	for i := range keys {
		keys[i] = types.FloatKey(r.NormFloat64())
	}
	var starts [DoubleGroup]int
	for i := range starts {
		starts[i] = i * DoubleRoom
	}
	for way, wide := range map[string]bool{"simd": simd.AVX512, "plain": false} {
		for name, run := range map[string]func([]int64){
			"print":   func(group []int64) { ends := starts; PrintDoubles(lanes, ends[:], group) },
			"measure": func(group []int64) { MeasureDoubles(group) },
		} {
			b.Run(name+"/"+way, func(b *testing.B) {
				simd.AVX512 = wide
				for i := 0; i < b.N; i += DoubleGroup {
					run(keys[i%len(keys):][:DoubleGroup])
				}
			})
		}
	}
}
