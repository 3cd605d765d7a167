package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/tablefs/format/types"
)

func TestExactNumbersPrintAsPlainCodeDoes(t *testing.T) {
	const n, lane = 100, 32
	r := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		var lanes [n * lane]byte
		var ends [n]int
		var values [n]int64
		typ, shortest := types.DecimalOf(types.MaxPrecision, r.IntN(2)*r.IntN(26)), r.IntN(64)
		for i := range values {
			ends[i], values[i] = i*lane, int64(r.Uint64())>>(shortest+r.IntN(64-shortest))
			if edges := [...]int64{math.MinInt64, r.Int64N(10) * int64(types.Pow10(r.IntN(19)).Lo)}; r.IntN(20) == 0 {
				values[i] = edges[r.IntN(2)] - r.Int64N(2)
			}
		}
		done := PrintExact(lanes[:], ends[:], values[:], int(typ.Scale))
		if wideDoubles(n) > 0 && typ.Scale < 24 && done != n-n%8 {
			t.Fatalf("printed only %d", done)
		}
		for i, x := range values[:done] {
			if got, want := string(lanes[i*lane:ends[i]]), string(types.AppendInt(nil, typ, x))+","; got != want {
				t.Fatalf("printed %q, want %q", got, want)
			}
		}
	}
}
