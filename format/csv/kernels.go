package csv

import (
	"encoding/binary"
	"math/bits"

	"example.com/tablefs/format/vector"
)

// wordBytes is the number of bytes that one mask covers, the first in its lowest bit.
const wordBytes = 64

// marks locates the bytes of one word that can give text its structure.
type marks struct{ quote, separator, lf, cr uint64 }

// flattenSlack is how many entries flatten may overwrite past its result.
const flattenSlack = 16

// The kernels, which are replaced by assembly where the processor has AVX2.
var (
	classify = classifyPlain
	flatten  = flattenPlain
	between  = betweenPlain
)

// classifyPlain fills dst from as many words of text, and reports whether they are all ASCII.
func classifyPlain(dst []marks, text []byte, quote, separator byte) (ascii bool) {
	var all uint64
	for i := range dst {
		var m marks
		word := text[i*wordBytes:][:wordBytes]
		for at := 0; at < wordBytes; at += 8 {
			eight := binary.LittleEndian.Uint64(word[at:])
			all |= eight
			m.quote |= equalBytes(eight, quote) << at
			m.separator |= equalBytes(eight, separator) << at
			m.lf |= equalBytes(eight, '\n') << at
			m.cr |= equalBytes(eight, '\r') << at
		}
		dst[i] = m
	}
	return all&highBits == 0
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// equalBytes returns a bit for each of eight bytes, set where the byte is c.
func equalBytes(eight uint64, c byte) uint64 {
	x := eight ^ lowBits*uint64(c)
	zero := ^((x&^highBits + ^uint64(highBits)) | x) & highBits
	return zero * 0x0002040810204081 >> 56
}

// flattenPlain writes base plus the position of each set bit to dst, and returns
// their number. dst has room for every bit of masks, and flattenSlack more. A kernel also
// prefetches the text at those positions, which another core read in long ago.
func flattenPlain(dst []uint32, masks []uint64, base uint32, _ []byte) (n int) {
	for _, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			dst[n] = base + uint32(bits.TrailingZeros64(mask))
			n++
		}
		base += wordBytes
	}
	return n
}

// betweenPlain fills dst with the text between two adjacent ends, at every stride ends.
func betweenPlain(dst []vector.Span, ends []uint32, stride int) (anyEmpty bool) {
	for i := range dst {
		dst[i] = vector.Span{Start: ends[i*stride] + 1, End: ends[i*stride+1]}
		anyEmpty = anyEmpty || dst[i].Len() == 0
	}
	return anyEmpty
}

// prefixXOR sets each bit to the parity of the bits up to and including it.
// Of a mask of quotes, that is each opening quote and the text that it encloses.
func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
