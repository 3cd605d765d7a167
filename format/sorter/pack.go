package sorter

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

// A column of a piece is a byte of these flags, a byte to each row if some are null, and then its lanes: integers,
// codes, or the lengths and the bytes of text. Lanes are whole bytes wide, which makes packing little more than a copy.
const (
	hasNulls = 1 << iota
	hasHigh
	isSpelledOut
)

// frame is how integers are narrowed: to so many bytes above a base.
type frame struct {
	base  int64
	width byte
}

const frameBytes = 9

func frameOf(values []int64) frame {
	if len(values) == 0 {
		return frame{}
	}
	least, greatest := kernel.MinMax(values)
	switch spread := uint64(greatest - least); {
	case spread == 0:
		return frame{least, 0}
	case spread <= math.MaxUint8:
		return frame{least, 1}
	case spread <= math.MaxUint16:
		return frame{least, 2}
	case spread <= math.MaxUint32:
		return frame{least, 4}
	}
	return frame{least, 8}
}

type lane interface {
	uint8 | uint16 | uint32 | uint64
}

func (f frame) pack(dst []byte, values []int64, rows []uint32) []byte {
	dst = append(binary.LittleEndian.AppendUint64(dst, uint64(f.base)), f.width)
	switch lanes := extend(&dst, len(rows)*int(f.width)); f.width {
	case 1:
		narrow(lanes, values, rows, f.base)
	case 2:
		narrow(unsafecast.Slice[uint16](lanes), values, rows, f.base)
	case 4:
		narrow(unsafecast.Slice[uint32](lanes), values, rows, f.base)
	case 8:
		narrow(unsafecast.Slice[uint64](lanes), values, rows, f.base)
	}
	return dst
}

func narrow[T lane](dst []T, values []int64, rows []uint32, base int64) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = T(values[row] - base)
	}
}

// unpack fills dst from the lanes at the start of src, and returns what follows them.
func unpack(dst []int64, src []byte) []byte {
	base, width := int64(binary.LittleEndian.Uint64(src)), int(src[frameBytes-1])
	end := frameBytes + len(dst)*width
	switch lanes := src[frameBytes:end]; width {
	case 0:
		for i := range dst {
			dst[i] = base
		}
	case 1:
		widen(dst, lanes, base)
	case 2:
		widen(dst, unsafecast.Slice[uint16](lanes), base)
	case 4:
		kernel.Widen(dst, unsafecast.Slice[uint32](lanes), base, 1)
	case 8:
		widen(dst, unsafecast.Slice[uint64](lanes), base)
	}
	return src[end:]
}

func widen[T lane](dst []int64, src []T, base int64) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = base + int64(x)
	}
}

// packer packs one column at a time into the pieces of a run.
type packer struct {
	packed   []byte
	ends     []int // in packed, by column and then by piece
	lengths  []int64
	outgoing []byte
}

func (p *packer) packColumn(c *Column, order []uint32, cuts []int) {
	v, ints, flags := &c.values, c.values.Ints, byte(0)
	if len(v.Nulls) > 0 {
		flags |= hasNulls
	}
	if len(v.High) > 0 {
		flags |= hasHigh
	}
	if v.Type.IsText() && !c.coded {
		p.lengths = vector.Resize(p.lengths, len(v.Spans))
		for i, span := range v.Spans {
			p.lengths[i] = int64(span.Len())
		}
		ints, flags = p.lengths, flags|isSpelledOut
	}
	lows, highs := frameOf(ints), frameOf(v.High)
	for i, end := range cuts[1:] {
		if rows := order[cuts[i]:end]; len(rows) > 0 {
			dst := append(p.packed, flags)
			if flags&hasNulls != 0 {
				vector.Gather(unsafecast.Slice[bool](extend(&dst, len(rows))), v.Nulls, rows)
			}
			if dst = lows.pack(dst, ints, rows); flags&hasHigh != 0 {
				dst = highs.pack(dst, v.High, rows)
			} else if flags&isSpelledOut != 0 {
				dst = packText(dst, v, rows)
			}
			p.packed = dst
		}
		p.ends = append(p.ends, len(p.packed))
	}
}

func packText(dst []byte, v *vector.Vector, rows []uint32) []byte {
	const word = 32
	data := v.Data[:cap(v.Data)]
	for _, row := range rows {
		span := v.Spans[row]
		start, n, at := int(span.Start), span.Len(), len(dst)
		if n <= word && start+word <= len(data) && at+word <= cap(dst) {
			kernel.Copy32((*[word]byte)(dst[at:at+word]), (*[word]byte)(data[start:]))
			dst = dst[:at+n]
		} else {
			dst = append(dst, data[start:start+n]...)
		}
	}
	return dst
}

// appendPacked adds the n rows of a piece.
func (c *Column) appendPacked(src []byte, n int) {
	v, flags, src := &c.values, src[0], src[1:]
	var nulls []bool
	if flags&hasNulls != 0 {
		nulls, src = unsafecast.Slice[bool](src[:n]), src[n:]
	}
	if flags&isSpelledOut != 0 {
		c.spellOut()
	}
	ints := extend(&v.Ints, n)
	switch src = unpack(ints, src); {
	case flags&isSpelledOut != 0:
		spans, at := extend(&v.Spans, n), uint32(len(v.Data))
		for i, length := range ints {
			spans[i] = vector.Span{Start: at, End: at + uint32(length)}
			at += uint32(length)
		}
		v.Data, v.Ints = append(v.Data, src...), v.Ints[:0]
	case v.Type.IsText() && !c.coded:
		c.appendEntries(ints)
		v.Ints = v.Ints[:0]
	case flags&hasHigh != 0:
		clear(extend(&v.High, c.rows-len(v.High)))
		unpack(extend(&v.High, n), src)
	default:
		v.High = appendOptional(v.High, c.rows, nil, n)
	}
	c.count(nulls, n)
}
