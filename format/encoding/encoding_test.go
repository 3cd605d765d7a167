package encoding

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// shapes give value i of a stream, from random numbers of some bit width.
var shapes = map[string]func(i int, previous int64, random func() int64) int64{
	"constant":   func(int, int64, func() int64) int64 { return 0 },
	"bit packed": func(_ int, _ int64, random func() int64) int64 { return random() },
	"delta":      func(_ int, previous int64, random func() int64) int64 { return previous + 1000 + random()&3 },
	"dictionary": func(_ int, _ int64, random func() int64) int64 { k := random() & 7; return k*k*k<<30 + k },
	"run length": func(i int, previous int64, random func() int64) int64 {
		if i%100 == 0 {
			return random()
		}
		return previous
	},
}

func stream(shape string, seed uint64, n, width int, base, step int64) []int64 {
	source := rand.New(rand.NewPCG(seed, 0))
	values, previous := make([]int64, n), int64(0)
	for i := range values {
		previous = shapes[shape](i, previous, func() int64 { return int64(source.Uint64() >> (64 - width)) })
		values[i] = base + step*previous
	}
	return values
}

func parse(t rapid.TB, values []int64) Ints {
	encoded, _, _ := new(Encoder).AppendInts(nil, values)
	r := wire.NewReader(encoded)
	parsed := ParseInts(&r, len(values), new(Scratch))
	if !r.Done() {
		t.Fatalf("cannot parse the stream of %v", values)
	}
	return parsed
}

func TestEachSchemeIsChosenForItsShape(t *testing.T) {
	for shape := range shapes {
		if parsed := parse(t, stream(shape, 1, 2048, 20, 5, 1)); parsed.Name() != shape {
			t.Errorf("values shaped for %s were stored as %s", shape, parsed.Name())
		}
	}
	if seconds := parse(t, stream("bit packed", 1, 2048, 10, 7, 1e6)); seconds.packed.width != 10 {
		t.Errorf("multiples of a million take %d bits, want 10", seconds.packed.width)
	}
}

func TestIntsRoundTripAndFilter(t *testing.T) {
	for shape := range shapes {
		t.Run(shape, rapid.MakeCheck(func(t *rapid.T) {
			n := rapid.SampledFrom([]int{1, 2, 7, 63, 64, 65, 1000, 2048}).Draw(t, "n")
			step := rapid.OneOf(rapid.Just(int64(1)), rapid.Int64()).Draw(t, "step")
			values := stream(shape, rapid.Uint64().Draw(t, "seed"), n, rapid.IntRange(1, 64).Draw(t, "width"), rapid.Int64().Draw(t, "base"), step)
			values[n/2] += rapid.Int64Range(0, 1).Draw(t, "stray")
			parsed, s := parse(t, values), new(Scratch)
			if got := parsed.Read(nil, nil, s); !slices.Equal(got, values) {
				t.Fatalf("read back %v, want %v", got, values)
			}
			rows := rapid.SliceOfN(rapid.Uint32Range(0, uint32(n-1)), 1, 20).Draw(t, "rows")
			if got, want := parsed.Read(nil, rows, s), vector.Gather(nil, values, rows); !slices.Equal(got, want) {
				t.Fatalf("picked %v, want %v", got, want)
			}
			a := values[rows[0]] + rapid.Int64Range(-1, 1).Draw(t, "nudge")
			b := rapid.OneOf(rapid.Int64(), rapid.SampledFrom(values)).Draw(t, "other end")
			limit := slices.Max(values) + rapid.Int64Range(0, 1).Draw(t, "beyond")
			if got := parsed.Below(limit, s); got != (slices.Min(values) >= 0 && slices.Max(values) < limit) {
				t.Fatalf("Below(%d) is %v for %v", limit, got, values)
			}
			mask := make(vector.Mask, vector.MaskWords(n))
			parsed.Mark(mask, []Range{{min(a, b), max(a, b)}}, s)
			for i, x := range values {
				if mask.Has(i) != (min(a, b) <= x && x <= max(a, b)) {
					t.Fatalf("%d between %d and %d: got %v", x, a, b, mask.Has(i))
				}
			}
		}))
	}
}

func TestScaledDoublesRoundTrip(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), math.Pi, 1e300}
	rapid.Check(t, func(t *rapid.T) {
		power := math.Pow10(rapid.IntRange(0, 6).Draw(t, "places"))
		var keys []int64
		for _, x := range rapid.SliceOfN(rapid.Int64Range(-1e8, 1e8), 40, 200).Draw(t, "digits") {
			keys = append(keys, types.FloatKey(float64(x)/power))
		}
		keys[0], keys[7] = types.FloatKey(1/power), types.FloatKey(rapid.SampledFrom(odd).Draw(t, "odd"))
		var s Scaled
		if !s.Scale(keys) {
			t.Fatal("short decimals were not scaled")
		}
		Unscale(s.Ints, s.Exponent)
		for i, row := range s.Rows {
			s.Ints[row] = s.Keys[i]
		}
		if !slices.Equal(s.Ints, keys) {
			t.Fatalf("got %v, want %v", s.Ints, keys)
		}
	})
}

func TestDictionaryGivesOneCodePerText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		v, distinct := vector.Of(types.Of(types.String)), map[string]bool{}
		for range 2000 {
			text := strings.Repeat("\x00", random.IntN(30)) + strings.Repeat(string(rune(random.IntN(20))), random.IntN(3))
			v.Append(types.Value{Text: text})
			distinct[text] = true
		}
		var d Dictionary
		d.Reset()
		codes := make([]uint32, v.Len())
		d.Number(codes, v)
		for i, code := range codes {
			if got := d.Entries.Value(int(code)); got != v.Value(i) {
				t.Fatalf("%q has the code of %q", v.Bytes(i), got.Text)
			}
		}
		if d.Len() != len(distinct) {
			t.Fatalf("%d entries for %d texts", d.Len(), len(distinct))
		}
	})
}
