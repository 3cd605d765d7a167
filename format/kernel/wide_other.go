//go:build !amd64

package kernel

import "example.com/tablefs/format/vector"

// With hasWide false, the declarations below are never called.
const hasWide = false

var (
	magnitudesWide  func(values []int64) int64
	sumMaskedWide   func(values []int64, mask []uint64) int64
	appendDigitWide func(numbers []uint32, digits []int64, base int64, radix uint32)
	translateWide   func(dst, codes []uint32, table *[16]uint32)
	lookUpWide      func(dst []vector.Span, codes []int64, table *[16]vector.Span)
	unpackWide      func(dst []int64, p *Packing)
	listRowsWide    func(dst []uint32, mask []uint64)
	pickWide        func(dst []int64, rows []uint32, p *Packing)
	markOffsetsWide func(mask []uint64, p *Packing, lo, span uint32)

	addWide, subtractWide, multiplyWide func(out, xs, ys []int64) (xBits, yBits int64)
)
