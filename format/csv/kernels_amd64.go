package csv

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

func init() {
	if simd.AVX2 {
		classify, flatten, between = classifyAVX2, flattenBMI, betweenAVX2
	}
}

//go:noescape
func classifyAVX2(dst []marks, text []byte, quote, separator byte) (ascii bool)

//go:noescape
func flattenBMI(dst []uint32, masks []uint64, base uint32, text []byte) (n int)

func betweenAVX2(dst []vector.Span, ends []uint32, stride int) (anyEmpty bool) {
	whole := len(dst) &^ 3
	anyEmpty = whole > 0 && betweenByFours(dst[:whole], ends[:(whole-1)*stride+2], stride)
	return whole < len(dst) && betweenPlain(dst[whole:], ends[whole*stride:], stride) || anyEmpty
}

//go:noescape
func betweenByFours(dst []vector.Span, ends []uint32, stride int) (anyEmpty bool)
