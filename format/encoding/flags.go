package encoding

import (
	"encoding/binary"

	"example.com/tablefs/format/vector"
)

// AppendFlags appends a stream of 0s and 1s. When they are well mixed no scheme
// beats a bit for each, so they are packed eight at a time with no trial.
func (e *Encoder) AppendFlags(dst []byte, flags []bool) []byte {
	const runBits = 16 // about what a run costs
	bits := vector.Bits(flags)
	if len(bits)%8 != 0 || changesIn(bits)*runBits < len(bits) {
		e.flags = vector.Resize(e.flags, len(bits))
		for i, bit := range bits {
			e.flags[i] = int64(bit)
		}
		dst, _, _ = e.AppendInts(dst, e.flags)
		return dst
	}
	dst = packed{width: 1, step: 1}.appendHeader(append(dst, 0))
	for ; len(bits) >= 8; bits = bits[8:] {
		dst = append(dst, byte(binary.LittleEndian.Uint64(bits)*0x0102040810204080>>56))
	}
	return dst
}

// changesIn counts, but for the last few, the flags that differ from the next.
func changesIn(bits []byte) (changes int) {
	for ; len(bits) > 8; bits = bits[8:] {
		differ := binary.LittleEndian.Uint64(bits) ^ binary.LittleEndian.Uint64(bits[1:])
		changes += int(differ * 0x0101010101010101 >> 56)
	}
	return changes
}
