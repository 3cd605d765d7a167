package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

const wideDecimalBytes = 16

// appendPlain writes values, none of them null. A boolean takes a byte until its page ends.
func (l *outLeaf) appendPlain(dst []byte, v *vector.Vector) []byte {
	switch l.physical {
	case meta.ByteArray:
		return appendByteArrays(dst, v)
	case meta.FixedLenByteArray:
		for row := range v.Ints {
			n := v.Value(row).Int128()
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(n.Hi)), n.Lo)
		}
		return dst
	}
	return l.appendInts(dst, v.Ints)
}

func (l *outLeaf) appendInts(dst []byte, values []int64) []byte {
	dst = slices.Grow(dst, 8*len(values))
	switch l.physical {
	case meta.Boolean:
		for _, x := range values {
			dst = append(dst, byte(x))
		}
	case meta.Int32:
		for _, x := range values {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(x))
		}
	case meta.Double:
		for _, key := range values {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(types.KeyFloat(key)))
		}
	case meta.FixedLenByteArray:
		for _, x := range values {
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(x>>63)), uint64(x))
		}
	default:
		for _, x := range values {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(x))
		}
	}
	return dst
}

func appendByteArrays(dst []byte, v *vector.Vector) []byte {
	const word = 64
	at, size := len(dst), 0
	for _, span := range v.Spans {
		size += 4 + span.Len()
	}
	dst = slices.Grow(dst, size+word)[:at+size+word]
	for _, span := range v.Spans {
		start, n := int(span.Start), span.Len()
		binary.LittleEndian.PutUint32(dst[at:], uint32(n))
		if at += 4; n <= word && start+word <= len(v.Data) {
			kernel.Copy64((*[word]byte)(dst[at:]), (*[word]byte)(v.Data[start:]))
		} else {
			copy(dst[at:], v.Data[start:start+n])
		}
		at += n
	}
	return dst[:at]
}
