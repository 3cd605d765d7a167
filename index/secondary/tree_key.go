package secondary

import (
	"encoding/binary"
	"math"
	"strings"
	"unsafe"

	"example.com/tablefs/format/types"
)

// key stands for a value in a tree. Keys never order against their values, but
// long texts that differ only late, or only in trailing zero bytes, share one.
// As bytes, a key is its head, big-endian, and then its tail.
type key struct {
	head uint64
	tail string
}

const (
	headBytes   = 8
	maxKeyBytes = 256
)

// numberKey has a tail only at and beyond the ends of an int64.
func numberKey(low, high int64) key {
	const sign = 1 << 63
	if high == 0 && low != math.MinInt64 {
		return key{head: uint64(low) ^ sign}
	}
	k := key{tail: string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(high)^sign), uint64(low)^sign))}
	if high > 0 {
		k.head = math.MaxUint64
	}
	return k
}

// textKey borrows its tail from the text.
func textKey(text []byte) key {
	if len(text) <= headBytes {
		var head [headBytes]byte
		copy(head[:], text)
		return key{head: binary.BigEndian.Uint64(head[:])}
	}
	return key{binary.BigEndian.Uint64(text), borrowed(text[headBytes:min(len(text), maxKeyBytes)])}
}

func borrowed(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// topKey is above or equal to every key, and stands for the open end of a range of text.
var topKey = key{math.MaxUint64, strings.Repeat("\xFF", maxKeyBytes)}

func keyOf(t types.Type, v types.Value) key {
	switch {
	case v.Null:
		return topKey
	case t.IsText():
		return textKey([]byte(v.Text))
	}
	return numberKey(v.Int, v.High)
}

func (k key) appendTo(dst []byte) []byte {
	return append(binary.BigEndian.AppendUint64(dst, k.head), k.tail...)
}
