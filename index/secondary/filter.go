package secondary

import (
	"math"
	"math/bits"

	"example.com/tablefs/format/vector"
)

// filter is the bloom filter of one page. It holds features, which are hashes
// of values or of substrings. Each sets a few bits of a single word.
type filter []uint64

const (
	featureBits    = 4
	maxFilterWords = 1 << 17
)

// mix spreads every bit of x over the result.
func mix(x uint64) uint64 {
	high, low := bits.Mul64(x^0x243F6A8885A308D3, 0x9E3779B97F4A7C15)
	high, low = bits.Mul64(high^low, 0xD6E8FEB86659FD93)
	return high ^ low
}

func featureWord(feature uint64, words int) int { return int(feature >> 32 * uint64(words) >> 32) }

func featureMask(feature uint64) uint64 {
	return 1<<(feature&63) | 1<<(feature>>6&63) | 1<<(feature>>12&63) | 1<<(feature>>18&63)
}

func (f filter) add(feature uint64) { f[featureWord(feature, len(f))] |= featureMask(feature) }

// distinct estimates the number of different features from how full f is.
func (f filter) distinct() float64 {
	size := float64(64 * len(f))
	ones := min(float64(vector.Mask(f).Count()), size-1)
	return -size / featureBits * math.Log1p(-ones/size)
}

// A filler adds the features of a page to the worker's filter.
type filler func(w *worker, v *vector.Vector)

// distinctFeatures estimates how many different features a page has, given at
// most how many there are.
func (w *worker) distinctFeatures(v *vector.Vector, most int, fill filler) float64 {
	w.filter = vector.Zeroed(w.filter, min(most/8+1, maxFilterWords/4))
	fill(w, v)
	return w.filter.distinct()
}

// filterWords sizes the filters of an index. One group of them must fit in memory.
func (s *source) filterWords(bits float64) int {
	return int(max(1, min(int64(math.Ceil(bits/64)), maxFilterWords, s.Memory/(8*(groupPages+int64(len(s.workers)))))))
}
