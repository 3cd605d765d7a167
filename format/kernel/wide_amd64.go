package kernel

import (
	"golang.org/x/sys/cpu"

	"example.com/tablefs/format/vector"
)

var hasWide = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL

//go:noescape
func magnitudesWide(values []int64) int64

//go:noescape
func sumMaskedWide(values []int64, mask []uint64) int64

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
