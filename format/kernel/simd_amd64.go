package kernel

import "example.com/tablefs/format/vector"

//go:noescape
func minMaxSIMD(values []int64) (least, greatest int64)

//go:noescape
func countBelowSIMD(values []int64, limit int64) int

//go:noescape
func widenSIMD(dst []int64, src []uint32, base int64, step uint64)

//go:noescape
func narrowSIMD(dst []uint32, src []int64, base int64, shift uint64, factor uint32)

//go:noescape
func markBetween32SIMD(mask []uint64, values []uint32, lo, span uint32)

//go:noescape
func markBetween64SIMD(mask []uint64, values []int64, lo, span int64)

//go:noescape
func classifyQuotingSIMD(dst []Quoting, spans []vector.Span, data []byte, delimiter, quote byte) int

//go:noescape
func findTripleSIMD(starts []byte, toSecond, toThird int, first, second, third byte) int

//go:noescape
func spreadDigitsSIMD(dst []uint64, values []int64)

//go:noescape
func joinLinesSIMD(dst, src []byte, starts, ends []int) int

//go:noescape
func hasEscapesSIMD(text []byte) bool
