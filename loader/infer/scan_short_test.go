package infer

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

func TestShortAgreesWithItsPlainTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	converted := 0
	for range 20000 {
		scale := random.IntN(5)
		var s numberScanner
		s.init(&Reading{typ: types.Type{Kind: types.Decimal, Precision: 18, Scale: uint8(scale)}}, nil)
		for whole := 1; whole <= 8; whole++ {
			if random.IntN(12) > 0 {
				s.seen[0][whole] = 1 << scale
				s.admit(whole)
			}
		}
		if random.IntN(4) > 0 {
			s.floor[0] = 0
		}
		data, spans := randomNumbers(random, scale, s.mark)
		got, want := make([]int64, len(spans)), make([]int64, len(spans))
		n := s.shortPlain(want, spans, data)
		if m := s.short(got, spans, data); m != n || !slices.Equal(got, want) {
			t.Fatalf("%q gave %d values %v, want %d values %v", data, m, got, n, want)
		}
		if simd.AVX2 && shortByFours(&s, got, spans, data) != n&^3 {
			t.Fatalf("%q: the groups of four did not reach cell %d", data, n&^3)
		}
		converted += n
	}
	if converted < 20000 {
		t.Errorf("only %d cells were converted", converted)
	}
}

// randomNumbers gives mostly numbers of one scale, with some empty cells and one stray byte.
func randomNumbers(random *rand.Rand, scale int, mark byte) (data []byte, spans []vector.Span) {
	data = make([]byte, 6+random.IntN(12))
	for range random.IntN(30) {
		start := len(data)
		if random.IntN(6) > 0 {
			for range 1 + random.IntN(8-scale) + scale {
				data = append(data, "01234567899876543211"[random.IntN(20)])
			}
			if scale > 0 {
				data = slices.Insert(data, len(data)-scale, mark)
			}
		}
		spans = append(spans, vector.Span{Start: uint32(start), End: uint32(len(data))})
	}
	data[random.IntN(len(data))] = byte(random.IntN(256))
	return data, spans
}
