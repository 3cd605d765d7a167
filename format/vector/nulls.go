package vector

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack/unsafecast"
)

// Bits views flags as 0s and 1s. Nulls often fall at random, where arithmetic is far cheaper than a branch.
func Bits(flags []bool) []byte { return unsafecast.Slice[byte](flags) }

// FlagWord packs the first 64 flags, or all if there are fewer, low bit first.
func FlagWord(flags []bool) (word uint64) {
	bits, i := Bits(flags[:min(len(flags), 64)]), 0
	for ; i+8 <= len(bits); i += 8 {
		word |= binary.LittleEndian.Uint64(bits[i:i+8]) * 0x0102040810204080 >> 56 << (i % 64)
	}
	for ; i < len(bits); i++ {
		word |= uint64(bits[i]) << (i % 64)
	}
	return word
}
