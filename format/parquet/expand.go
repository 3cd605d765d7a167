package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// expanders rewrite, in the plain encoding, those that cannot be entered midway.
var expanders = map[meta.Encoding]func(dst, src []byte, p *page) ([]byte, error){
	meta.ByteStreamSplit:      joinStreams,
	meta.DeltaBinaryPacked:    expandDeltas,
	meta.DeltaLengthByteArray: func(dst, src []byte, p *page) ([]byte, error) { return expandArrays(dst, src, p, nil) },
	meta.DeltaByteArray:       expandPrefixed,
}

func joinStreams(dst, src []byte, p *page) ([]byte, error) {
	width := p.column.width
	if width == 0 || len(src)%width != 0 {
		return nil, errValues
	}
	dst = vector.Resize(dst, len(src))
	for stream, n := 0, len(src)/width; stream < width; stream++ {
		for i, x := range src[stream*n:][:n] {
			dst[i*width+stream] = x
		}
	}
	return dst, nil
}

func expandDeltas(dst, src []byte, p *page) ([]byte, error) {
	values, _, err := readDeltas(src, p.rows)
	for _, x := range values {
		if p.column.width == 4 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(x))
		} else {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(x))
		}
	}
	return dst, err
}

func expandPrefixed(dst, src []byte, p *page) ([]byte, error) {
	prefixes, src, err := readDeltas(src, p.rows)
	if err != nil {
		return nil, err
	}
	return expandArrays(dst, src, p, prefixes)
}

// expandArrays reads lengths and then bytes. Each value starts with so many bytes of the one before, if prefixes are given.
func expandArrays(dst, src []byte, p *page, prefixes []int64) ([]byte, error) {
	lengths, src, err := readDeltas(src, p.rows)
	if err != nil {
		return nil, err
	}
	if prefixes == nil {
		prefixes = make([]int64, len(lengths))
	}
	if len(prefixes) != len(lengths) {
		return nil, errValues
	}
	var previous []byte
	most := limits.ParquetPage.Bytes()
	for i := range lengths {
		prefix, suffix := int(uint32(prefixes[i])), int(uint32(lengths[i]))
		switch width := p.column.width; {
		case prefix > len(previous) || suffix > len(src) || width > 0 && prefix+suffix != width:
			return nil, errValues
		case len(dst)+prefix+suffix > most:
			return nil, errLargePage()
		case width == 0:
			dst = binary.LittleEndian.AppendUint32(dst, uint32(prefix+suffix))
		}
		dst = append(append(dst, previous[:prefix]...), src[:suffix]...)
		previous, src = dst[len(dst)-prefix-suffix:], src[suffix:]
	}
	return dst, nil
}

// readDeltas decodes a DELTA_BINARY_PACKED stream of at most so many values. For
// 32-bit values only the low half of each result counts.
func readDeltas(src []byte, most int) (values []int64, rest []byte, err error) {
	const longestBlock = 1 << 24
	in := varints{data: src}
	block, parts, count, first := in.unsigned(), in.unsigned(), in.unsigned(), in.signed()
	switch {
	case in.failed || block == 0 || block > longestBlock || parts == 0 || parts > block || block%(8*parts) != 0 || count > uint64(most):
		return nil, nil, errValues
	case count > uint64(limits.ParquetPage.Bytes()/8):
		return nil, nil, errLargePage()
	case count == 0:
		return nil, in.data, nil
	}
	values = make([]int64, count)
	values[0] = first
	for done, partRows := 1, int(block/parts); done < len(values); {
		least, widths := in.signed(), in.bytes(int(parts))
		for ; len(widths) > 0 && done < len(values); widths = widths[1:] {
			packed := in.bytes(partRows / 8 * int(widths[0]))
			if in.failed || widths[0] > 64 {
				return nil, nil, errValues
			}
			part := values[done:min(done+partRows, len(values))]
			unpack(part, packed, uint(widths[0]))
			for range part {
				values[done] += values[done-1] + least
				done++
			}
		}
		if in.failed {
			return nil, nil, errValues
		}
	}
	return values, in.data, nil
}

func unpack(dst []int64, src []byte, width uint) {
	if width == 0 {
		clear(dst)
		return
	}
	bitpack.Unpack(dst, src, width)
}

// varints reads fields until one is missing.
type varints struct {
	data   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	x, n := binary.Uvarint(v.data)
	v.data, v.failed = v.data[max(n, 0):], v.failed || n <= 0
	return x
}

func (v *varints) signed() int64 {
	x := v.unsigned()
	return int64(x>>1) ^ -int64(x&1)
}

func (v *varints) bytes(n int) (part []byte) {
	if v.failed = v.failed || n > len(v.data); !v.failed {
		part, v.data = v.data[:n], v.data[n:]
	}
	return part
}
