package kernel

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// Concat copies the first lengths[i] bytes of each span of data to dst, end to end, and says in
// laid where each went. It may write to all of dst's spare capacity, and is faster with 64 bytes of it.
func Concat(dst []byte, laid, spans []vector.Span, lengths []int64, data []byte) {
	laid, lengths = laid[:len(spans)], lengths[:len(spans)]
	for i, at := 0, 0; i < len(spans); i++ {
		if simd.AVX2 {
			if i += concatSIMD(dst, laid[i:], spans[i:], lengths[i:], data, at); i == len(spans) {
				return
			} else if i > 0 {
				at = int(laid[i-1].End)
			}
		}
		end := at + copy(dst[at:], data[spans[i].Start:][:lengths[i]])
		laid[i], at = vector.Span{Start: uint32(at), End: uint32(end)}, end
	}
}
