//go:build !amd64

package kernel

import "example.com/tablefs/format/vector"

// These are never called.
var (
	minMaxSIMD          func(values []int64) (least, greatest int64)
	countBelowSIMD      func(values []int64, limit int64) int
	widenSIMD           func(dst []int64, src []uint32, base int64, step uint64)
	narrowSIMD          func(dst []uint32, src []int64, base int64, shift uint64, factor uint32)
	markBetween32SIMD   func(mask []uint64, values []uint32, lo, span uint32)
	markBetween64SIMD   func(mask []uint64, values []int64, lo, span int64)
	classifyQuotingSIMD func(dst []Quoting, spans []vector.Span, data []byte, delimiter, quote byte) int
	spreadDigitsSIMD    func(dst []uint64, values []int64)
	hasEscapesSIMD      func(text []byte) bool
	joinLinesSIMD       func(dst, src []byte, starts, ends []int) int
	findTripleSIMD      func(starts []byte, toSecond, toThird int, first, second, third byte) int
)
