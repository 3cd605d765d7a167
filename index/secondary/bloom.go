package secondary

import (
	"cmp"
	"context"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
	"example.com/tablefs/sqlfilter/predicate"
)

const (
	defaultBitsPerValue = 16
	// maxBloomPoints is the longest IN list worth looking up: each value lets some pages through in vain.
	maxBloomPoints = 1024
)

// Estimate foretells a bloom index.
type Estimate struct {
	Bytes int64
	// Distinct is the number of different values for each row, in the sampled page that has most.
	Distinct float64
}

// EstimateBloom works out, from a few pages, what a bloom index would take.
func EstimateBloom(job Job) (Estimate, error) {
	s := newSource(job)
	words, distinct, err := sizeBloom(s)
	const descriptorBytes = 48
	stream := int64(8*words)*int64(s.pages()) + descriptorBytes
	return Estimate{stream + (stream/payloadSize+1)*sumSize, distinct}, err
}

func sizeBloom(s *source) (words int, distinct float64, err error) {
	var most float64
	err = s.sample(func(w *worker, v *vector.Vector) {
		if values := w.distinctFeatures(v, 2*v.Len(), addValues) / 2; values > most {
			most, distinct = values, min(1, values/float64(v.Len()))
		}
	})
	return s.filterWords(most * float64(cmp.Or(s.BitsPerValue, defaultBitsPerValue))), distinct, err
}

func buildBloom(ctx context.Context, out *blockWriter, s *source) ([]byte, error) {
	words, _, err := sizeBloom(s)
	if err != nil {
		return nil, err
	}
	return writeMatrix(ctx, out, s, words, addValues)
}

// A value has two features, since eight bits in one word would crowd it.
func secondFeature(hash uint64) uint64 { return (hash ^ hash>>29) * 0xBF58476D1CE4E5B9 }

// hashNumber need not make the DOUBLE -0 equal to 0: a set that has one has the other.
func hashNumber(low, high int64) uint64 { return mix(uint64(low + high*0x2545F4914F6CDD1D)) }

func addValues(w *worker, v *vector.Vector) {
	f := w.filter
	add := func(hash uint64) {
		f.add(hash)
		f.add(secondFeature(hash))
	}
	switch {
	case v.Type.IsText():
		for i := range v.Spans {
			if !v.IsNull(i) {
				add(xxh3.Hash(v.Bytes(i)))
			}
		}
	case len(v.Nulls) == 0 && len(v.High) == 0:
		for _, x := range v.Ints {
			add(hashNumber(x, 0))
		}
	default:
		for i, x := range v.Ints {
			if !v.IsNull(i) {
				add(hashNumber(x, highOf(v, i)))
			}
		}
	}
}

func highOf(v *vector.Vector, row int) int64 {
	if len(v.High) == 0 {
		return 0
	}
	return v.High[row]
}

type bloom struct{ matrix }

func parseBloom(r *wire.Reader, in *blockReader, file *format.File) structure {
	return &bloom{parseMatrix(r, in, file)}
}

func (b *bloom) inSet(set predicate.Set) ([]Span, bool, error) {
	points, ok := set.Points()
	if !ok || len(points) > maxBloomPoints {
		return nil, false, nil
	}
	alternatives := make([][]uint64, len(points))
	for i, point := range points {
		hash := hashNumber(point.Int, point.High)
		if set.Type.IsText() {
			hash = xxh3.HashString(point.Text)
		}
		alternatives[i] = []uint64{hash, secondFeature(hash)}
	}
	return b.find(alternatives)
}

func (*bloom) like(*predicate.Pattern) ([]Span, bool, error) { return nil, false, nil }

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
