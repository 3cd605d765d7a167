package kernel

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
