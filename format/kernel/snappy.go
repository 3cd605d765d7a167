package kernel

import (
	"encoding/binary"

	"github.com/golang/snappy"

	"example.com/tablefs/internal/simd"
)

// Unsnappy fills dst from a Snappy block, and reports whether that was sound and of just that size.
// A library decoder spends most of its time on mispredicted branches between short literals and short
// copies. The SIMD loop moves 64 bytes for either, with no branch, and leaves the rare elements to Go.
func Unsnappy(dst, src []byte) bool {
	size, read := binary.Uvarint(src)
	if read <= 0 || size != uint64(len(dst)) {
		return false
	}
	if !simd.AVX2 {
		_, err := snappy.Decode(dst, src)
		return err == nil
	}
	for written := 0; read >= 0; {
		if written, read = unsnappySIMD(dst, src, written, read, &snappyTags); read == len(src) {
			return written == len(dst)
		}
		written, read = snappyElement(dst, src, written, read)
	}
	return false
}

// The kinds of element, from the low bits of a tag.
const (
	snappyLiteral = iota
	snappyCopy1
	snappyCopy2
)

// snappyTag is what an element's first byte says. Assembly depends on the order of the fields.
type snappyTag struct {
	length uint32
	// A copy starts the next four bytes & mask + high back.
	mask, high uint32
	// least is the smallest such offset that the SIMD loop can take.
	least uint32
}

const longestShortLiteral = 60

var snappyTags = func() (tags [256]snappyTag) {
	const never = 1<<32 - 1
	for tag := range uint32(len(tags)) {
		switch length := tag>>2 + 1; {
		case tag&3 == snappyCopy1:
			length = tag>>2&7 + 4
			tags[tag] = snappyTag{length: length, mask: 0xFF, high: tag >> 5 << 8, least: length}
		case tag&3 == snappyCopy2:
			tags[tag] = snappyTag{length: length, mask: 0xFFFF, least: length}
		case tag&3 == snappyLiteral && length <= longestShortLiteral:
			tags[tag] = snappyTag{length: length}
		default:
			tags[tag] = snappyTag{length: length, least: never}
		}
	}
	return tags
}()

// snappyElement decodes one element and returns the new positions, or -1 for the second if it is malformed.
func snappyElement(dst, src []byte, written, read int) (int, int) {
	tag, kind := &snappyTags[src[read]], src[read]&3
	length, extra := int64(tag.length), 1<<kind>>1
	if kind == snappyLiteral {
		extra = max(int(length)-longestShortLiteral, 0)
	}
	if read += 1 + extra; read > len(src) {
		return 0, -1
	}
	var operand int64
	for i, b := range src[read-extra : read] {
		operand |= int64(b) << (8 * i)
	}
	if kind == snappyLiteral {
		if extra > 0 {
			length = operand + 1
		}
		if length > int64(min(len(src)-read, len(dst)-written)) {
			return 0, -1
		}
		return written + copy(dst[written:], src[read:read+int(length)]), read + int(length)
	}
	offset := operand + int64(tag.high)
	if offset == 0 || offset > int64(written) || length > int64(len(dst)-written) {
		return 0, -1
	}
	for from, end := written-int(offset), written+int(length); written < end; {
		written += copy(dst[written:end], dst[from:written])
	}
	return written, read
}
