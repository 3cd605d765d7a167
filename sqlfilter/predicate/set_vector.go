package predicate

import (
	"math"
	"math/bits"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Test sets truth for each row that is not null.
func (s Set) Test(truth []int64, values *vector.Vector) {
	switch entries := values.Dictionary; {
	case entries != nil && entries.Len() > 0 && entries.Len() <= min(mostTestedEntries, len(truth)/2):
		var byCode [mostTestedEntries]int64
		s.Test(byCode[:entries.Len()], entries)
		for i, code := range values.Codes[:len(truth)] {
			truth[i] = byCode[uint64(code)%mostTestedEntries]
		}
	case values.Type.IsText():
		for i := range truth {
			truth[i] = vector.Bit(s.ContainsText(values.Bytes(i)))
		}
	case len(values.High) > 0:
		for i := range truth {
			truth[i] = vector.Bit(s.Contains(values.Value(i)))
		}
	case len(s.Ranges) == 1 && s.Ranges[0].Low.High <= 0 && s.Ranges[0].High.High >= 0:
		low := clamp(s.Ranges[0].Low)
		width := uint64(clamp(s.Ranges[0].High) - low)
		for i, x := range values.Ints {
			truth[i] = vector.Bit(uint64(x-low) <= width)
		}
	default:
		s.testInts(truth, values.Ints)
	}
}

// mostTestedEntries bounds a dictionary that is tested in place of its rows.
const mostTestedEntries = 256

// clamp returns the int64 nearest to v.
func clamp(v types.Value) int64 {
	switch {
	case v.High < 0:
		return math.MinInt64
	case v.High > 0:
		return math.MaxInt64
	}
	return v.Int
}

// testInts is ContainsInt for many values. The set's extent is cut into buckets,
// and only a value whose bucket meets a range costs a search.
func (s Set) testInts(truth, values []int64) {
	const bucketBits = 13
	if len(s.Ranges) == 0 || len(s.Ranges) > len(values) {
		for i, x := range values {
			truth[i] = vector.Bit(s.ContainsInt(x))
		}
		return
	}
	low := clamp(s.Ranges[0].Low)
	width := uint64(clamp(s.Ranges[len(s.Ranges)-1].High) - low)
	shift := uint(max(0, bits.Len64(width)-bucketBits)) & 63
	var met [1<<bucketBits + 1]bool // the last is for what lies outside
	for _, r := range s.Ranges {
		for at, last := uint64(clamp(r.Low)-low)>>shift, uint64(clamp(r.High)-low)>>shift; at <= last; at++ {
			met[at] = true
		}
	}
	for i, x := range values {
		truth[i] = vector.Bit(met[min(uint64(x-low)>>shift, 1<<bucketBits)] && s.ContainsInt(x))
	}
}
