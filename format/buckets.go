package format

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Buckets divide a file's rows by a hash of some columns. No blocklet mixes buckets.
type Buckets struct {
	Columns []KeyColumn // none if the file has no buckets
	Count   int
}

// Of returns the bucket of a row with these values, one for each of Columns.
func (b Buckets) Of(values ...types.Value) int {
	columns := make([]*vector.Vector, len(values))
	for i, value := range values {
		columns[i] = vector.Of(b.Columns[i].Type, value)
	}
	var bucket [1]int64
	b.Assign(bucket[:], columns)
	return int(bucket[0])
}

// Assign sets dst to the bucket of each row, given a vector for each of Columns.
func (b Buckets) Assign(dst []int64, columns []*vector.Vector) {
	clear(dst)
	for _, v := range columns {
		for i := range dst {
			var word uint64
			switch {
			case v.IsNull(i):
			case v.Type.IsText():
				word = xxh3.Hash(v.Bytes(i))
			default:
				word = uint64(withoutNegativeZero(v.Type, v.Ints[i]))
			}
			high, low := bits.Mul64(uint64(dst[i])^word, 0x9E3779B97F4A7C15)
			dst[i] = int64((high ^ low) * 0xD6E8FEB86659FD93)
		}
	}
	for i, hash := range dst {
		bucket, _ := bits.Mul64(uint64(hash), uint64(b.Count))
		dst[i] = int64(bucket)
	}
}
