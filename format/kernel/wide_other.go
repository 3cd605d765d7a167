//go:build !amd64

package kernel

import "example.com/tablefs/format/vector"

// These are never called.
var (
	sumGroupsWide, sumGroupsSIMD     func(values []int64, ids []uint32, wanted *[3]int64, s *GroupSums)
	appendDigitWide, appendDigitSIMD func(numbers []uint32, digits []int64, base int64, radix uint32)
	translateWide, translateSIMD     func(dst, codes []uint32, table *[16]uint32)

	minMaxWide        func(values []int64) (least, greatest int64)
	markBetween32Wide func(mask []uint64, values []uint32, lo, span uint32)
	runningSumWide    func(values []int64)
	lookUpWide        func(dst []vector.Span, codes []int64, table *[16]vector.Span)
	unpackLongWide    func(dst []int64, p *Packing)
	dropNullsWide     func(dst, values []int64, nulls []bool) int
	markEmptyWide     func(flags []bool, spans []vector.Span) int
	unpackWide        func(dst []int64, p *Packing)
	listRowsWide      func(dst []uint32, mask []uint64)
	pickCloseWide     func(dst []int64, rows []uint32, p *Packing)
	pickWide          func(dst []int64, rows []uint32, p *Packing)
	markOffsetsWide   func(mask []uint64, p *Packing, lo, span uint32)

	addSIMD, subtractSIMD, multiplySIMD func(out, xs, ys []int64) (xBits, yBits int64)
	addWide, subtractWide, multiplyWide func(out, xs, ys []int64) (xBits, yBits int64)
)
