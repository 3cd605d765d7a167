package sqlfilter

import "math/bits"

// testInts is ContainsInt for many values. The set's extent is cut into buckets,
// and only a value whose bucket meets a range costs a search.
func (s Set) testInts(truth, values []int64) {
	const bucketBits = 13
	if len(s.Ranges) == 0 || len(s.Ranges) > len(values) {
		for i, x := range values {
			truth[i] = bit(s.ContainsInt(x))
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
		truth[i] = bit(met[min(uint64(x-low)>>shift, 1<<bucketBits)] && s.ContainsInt(x))
	}
}
