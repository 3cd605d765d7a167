package join

import (
	"math"
	"math/bits"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/keys"
)

// ranks numbers integers that lie close together by their order. It is a bit to each
// integer of their range, so it stays in the cache where a hash table would not.
type ranks struct {
	least   int64
	present vector.Mask
	before  []uint32 // by word: the bits set in earlier ones
	count   int
	gapless bool
}

// isPlain reports whether two values of v that are not null are equal just when their Ints are.
func isPlain(v *vector.Vector) bool {
	return !v.Type.IsText() && v.Type.Kind != types.Double && len(v.High) == 0
}

func bounds(values []int64) (least, greatest int64) {
	least, greatest = math.MaxInt64, math.MinInt64
	for _, x := range values {
		least, greatest = min(least, x), max(greatest, x)
	}
	return least, greatest
}

// newRanks returns nil if the values lie too far apart, or there are none.
func newRanks(s *spec, values []int64) *ranks {
	const bitsPerValue, smallRange = 128, 1 << 23
	least, greatest := bounds(values)
	width := uint64(greatest - least)
	if len(values) == 0 || width > uint64(bitsPerValue*int64(len(values))+min(smallRange, s.share()/4)) {
		return nil
	}
	r := &ranks{least: least, present: make(vector.Mask, width/64+1), before: make([]uint32, width/64+1)}
	for _, x := range values {
		at := uint64(x - least)
		r.present[at/64] |= 1 << (at % 64)
	}
	for i, word := range r.present {
		r.before[i] = uint32(r.count)
		r.count += bits.OnesCount64(word)
	}
	r.gapless = uint64(r.count) == width+1
	return r
}

// find sets dst to the rank of each value, or keys.Missing.
func (r *ranks) find(dst []uint32, v *vector.Vector) {
	present, before, least, count := r.present, r.before[:len(r.present)], r.least, uint64(r.count)
	if r.gapless {
		for i, x := range v.Ints[:len(dst)] {
			rank := uint32(keys.Missing)
			if at := uint64(x - least); at < count {
				rank = uint32(at)
			}
			dst[i] = rank
		}
	} else {
		for i, x := range v.Ints[:len(dst)] {
			rank := uint32(keys.Missing)
			if at := uint64(x - least); at/64 < uint64(len(present)) {
				// The value's own bit comes to the top; without it the rank is all ones.
				upTo := present[at/64] << (63 - at%64)
				rank = (before[at/64] + uint32(bits.OnesCount64(upTo)) - 1) | (uint32(upTo>>63) - 1)
			}
			dst[i] = rank
		}
	}
	for i, null := range v.Nulls {
		if null {
			dst[i] = keys.Missing
		}
	}
	for i, high := range v.High {
		if high != 0 {
			dst[i] = keys.Missing
		}
	}
}
