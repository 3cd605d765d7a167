package kernel

import "example.com/tablefs/format/vector"

//go:noescape
func runningSumWide(values []int64)

//go:noescape
func minMaxWide(values []int64) (least, greatest int64)

//go:noescape
func markBetween32Wide(mask []uint64, values []uint32, lo, span uint32)

//go:noescape
func sumGroupsWide(values []int64, ids []uint32, wanted *[3]int64, s *GroupSums)

//go:noescape
func appendDigitWide(numbers []uint32, digits []int64, base int64, radix uint32)

//go:noescape
func translateWide(dst, codes []uint32, table *[16]uint32)

//go:noescape
func lookUpWide(dst []vector.Span, codes []int64, table *[16]vector.Span)

//go:noescape
func addWide(out, xs, ys []int64) (xBits, yBits int64)

//go:noescape
func subtractWide(out, xs, ys []int64) (xBits, yBits int64)

//go:noescape
func multiplyWide(out, xs, ys []int64) (xBits, yBits int64)

//go:noescape
func unpackWide(dst []int64, p *Packing)

//go:noescape
func markEmptyWide(flags []bool, spans []vector.Span) int

//go:noescape
func dropNullsWide(dst, values []int64, nulls []bool) int

//go:noescape
func unpackLongWide(dst []int64, p *Packing)

//go:noescape
func pickWide(dst []int64, rows []uint32, p *Packing)

//go:noescape
func pickCloseWide(dst []int64, rows []uint32, p *Packing)

//go:noescape
func markOffsetsWide(mask []uint64, p *Packing, lo, span uint32)

//go:noescape
func listRowsWide(dst []uint32, mask []uint64)

// These stand in where a processor has AVX2 alone.

//go:noescape
func sumGroupsSIMD(values []int64, ids []uint32, wanted *[3]int64, s *GroupSums)

//go:noescape
func appendDigitSIMD(numbers []uint32, digits []int64, base int64, radix uint32)

//go:noescape
func translateSIMD(dst, codes []uint32, table *[16]uint32)

//go:noescape
func addSIMD(out, xs, ys []int64) (xBits, yBits int64)

//go:noescape
func subtractSIMD(out, xs, ys []int64) (xBits, yBits int64)

//go:noescape
func multiplySIMD(out, xs, ys []int64) (xBits, yBits int64)
