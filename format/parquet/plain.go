package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// physicalType is that of a vector of physical values: bytes as text, and all else as the bits of an integer.
func (c *leaf) physicalType() types.Type {
	if c.inBytes() {
		return types.Of(types.String)
	}
	return types.Of(types.BigInt)
}

// readPlain makes dst the first n values of data, whose bytes it borrows.
func (c *leaf) readPlain(dst *vector.Vector, data []byte, n int) (rest []byte, err error) {
	if size := n * c.width; size > len(data) || c.width == 0 && 4*n > len(data) {
		return nil, errValues
	}
	dst.Reset(c.physicalType(), n)
	switch {
	case !c.inBytes() && c.width == 8:
		copy(unsafecast.Slice[byte](dst.Ints), data)
	case !c.inBytes() && c.width == 4:
		for i := range dst.Ints {
			dst.Ints[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case !c.inBytes():
		return nil, errValues
	case c.width > 0:
		dst.Data = data[:n*c.width]
		for i := range dst.Spans {
			dst.Spans[i] = vector.Span{Start: uint32(i * c.width), End: uint32((i + 1) * c.width)}
		}
	default:
		return readArrays(dst, data)
	}
	return data[n*c.width:], nil
}

func readArrays(dst *vector.Vector, data []byte) (rest []byte, err error) {
	end := 0
	for i := range dst.Spans {
		start := end + 4
		if start > len(data) {
			return nil, errValues
		}
		end = start + int(binary.LittleEndian.Uint32(data[end:]))
		dst.Spans[i] = vector.Span{Start: uint32(start), End: uint32(end)}
	}
	if end > len(data) {
		return nil, errValues
	}
	dst.Data = data[:end]
	return data[end:], nil
}

// isASCII looks at all of a vector's Data, so the lengths between values may make it say no.
func isASCII(v *vector.Vector) bool {
	data, seen := v.Data, uint64(0)
	for ; len(data) >= 32; data = data[32:] {
		seen |= binary.LittleEndian.Uint64(data) | binary.LittleEndian.Uint64(data[8:]) |
			binary.LittleEndian.Uint64(data[16:]) | binary.LittleEndian.Uint64(data[24:])
	}
	for _, x := range data {
		seen |= uint64(x)
	}
	return seen&0x8080808080808080 == 0
}
