package kernel

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// Copy32 copies 32 bytes between buffers that do not overlap. Copying a fixed
// amount needs no call and no branch on a value's length. It moves 16 bytes at a
// time because the compiler sends anything larger through memmove or the stack.
func Copy32(dst, src *[32]byte) {
	*(*[16]byte)(dst[:]) = *(*[16]byte)(src[:])
	*(*[16]byte)(dst[16:]) = *(*[16]byte)(src[16:])
}

// Copy64 is Copy32 for 64 bytes.
func Copy64(dst, src *[64]byte) {
	Copy32((*[32]byte)(dst[:]), (*[32]byte)(src[:]))
	Copy32((*[32]byte)(dst[32:]), (*[32]byte)(src[32:]))
}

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
