package function

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestDayTableAgreesWithItsFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := dayTable[int64]{compute: func(date int64) int64 { return 3*date + 1 }}
		for range 20 {
			first := rapid.SampledFrom([]int64{0, 0, 0, 0, -9, 30, math.MinInt64, math.MaxInt64 - 20}).Draw(t, "first")
			dates := rapid.SliceOfN(rapid.Int64Range(first, first+20), 0, 100).Draw(t, "dates")
			out := make([]int64, len(dates))
			table.fill(out, dates)
			for i, date := range dates {
				if out[i] != 3*date+1 {
					t.Fatalf("day %d gave %d", date, out[i])
				}
			}
		}
	})
}
