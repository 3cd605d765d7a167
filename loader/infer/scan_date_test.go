package infer

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

func TestDatesByFoursAgreesWithScanISO(t *testing.T) {
	if !simd.AVX2 {
		t.Skip("no kernel for this processor")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var data []byte
		spans := make([]vector.Span, random.IntN(14))
		for i := range spans {
			text := []byte(time.Date(1897+random.IntN(262), 1, random.IntN(366), 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
			switch at := random.IntN(len(text)); random.IntN(24) {
			case 0:
				text[at] = byte(random.IntN(256))
			case 1, 2:
				text[at] = "0123456789-/:"[random.IntN(13)]
			case 3:
				text = append(text, '1')[:at+2]
			}
			spans[i] = vector.Span{Start: uint32(len(data)), End: uint32(len(data) + len(text))}
			data = append(data, text...)
		}
		got, want := make([]int64, len(spans)), make([]int64, len(spans))
		n := scanISO(want, spans, data, dateLength) &^ 3
		if done := datesByFours(got, spans, data); done != n || !slices.Equal(got[:n], want[:n]) {
			t.Fatalf("%q gave %v, not %v", data, got[:done], want[:n])
		}
	}
}
