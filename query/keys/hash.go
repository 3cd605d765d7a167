package keys

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// nullMark stands where a value's high word would. No DECIMAL reaches it.
const nullMark = math.MinInt64

// The seeds differ so that the keys of one partition still spread over a whole table.
const (
	partitionSeed = 0x2d358dccaa6c78a5
	tableSeed     = 0x8bb84b93962eacc9
)

func mix(hash uint64, word int64) uint64 {
	high, low := bits.Mul64(hash^uint64(word), 0xa0761d6478bd642f)
	return (high ^ low) * 0x9e3779b97f4a7c15
}

// Hash returns, in dst's array, a hash of each row by which to partition keys. It is the
// same in every run, and any of its bits will do.
func Hash(dst []uint64, columns []*vector.Vector, rows int) []uint64 {
	dst = vector.Resize(dst, rows)
	for i := range dst {
		dst[i] = partitionSeed
	}
	for _, v := range columns {
		switch {
		case v.Type.IsText():
			hashText(dst, v)
		case len(v.Nulls) == 0 && len(v.High) == 0 && v.Type.Kind != types.Double:
			for i, x := range v.Ints[:rows] {
				dst[i] = mix(dst[i], x)
			}
		default:
			for i := range dst {
				word, mark := split(v, i)
				dst[i] = mix(dst[i], word^int64(mix(0, mark)))
			}
		}
	}
	for i, hash := range dst {
		dst[i] = hash ^ hash>>32
	}
	return dst
}

func hashText(dst []uint64, v *vector.Vector) {
	var entries [256]uint64
	coded := v.Dictionary != nil && v.Dictionary.Len() <= min(len(entries), len(dst))
	if coded {
		for code := range v.Dictionary.Len() {
			entries[code] = xxh3.Hash(v.Dictionary.Bytes(code))
		}
	}
	for i := range dst {
		switch {
		case v.IsNull(i):
			dst[i] = mix(dst[i], nullMark)
		case coded:
			dst[i] = mix(dst[i], int64(entries[v.Codes[i]]))
		default:
			dst[i] = mix(dst[i], int64(xxh3.Hash(v.Bytes(i))))
		}
	}
}

// split returns the two words that stand for a value that is not text. The mark is
// 0 for all but null and the decimals beyond an int64.
func split(v *vector.Vector, row int) (word, mark int64) {
	switch {
	case v.IsNull(row):
		return 0, nullMark
	case v.Type.Kind == types.Double && v.Ints[row] == types.NegativeZeroKey:
		return 0, 0
	case len(v.High) > 0:
		return v.Ints[row], v.High[row]
	}
	return v.Ints[row], 0
}
