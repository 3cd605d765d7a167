package encoding

import (
	"encoding/binary"

	"example.com/tablefs/format/vector"
)

// AppendFlags appends a stream of 0s and 1s. When they are well mixed no scheme
// beats a bit for each, so they are packed eight at a time with no trial.
func (e *Encoder) AppendFlags(dst []byte, flags []bool) []byte {
	const runBits = 64 // a run takes about 16, but is far slower to read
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

// ReadFlags is Read for a stream of 0s and 1s, which it spares the trip through int64s.
func (p *Ints) ReadFlags(dst []bool, rows []uint32, s *Scratch) []bool {
	if d, ok := p.other.(*runs); ok && rows == nil {
		return d.flags(dst, p.n, s)
	}
	if p.other == nil && p.packed.width == 1 && p.packed.base == 0 && p.packed.step == 1 {
		switch {
		case rows == nil:
			return spreadFlags(dst, p.packed.bits, p.n)
		case len(rows)*4 < p.n:
			return pickFlags(dst, p.packed.bits, rows)
		}
		s.spread = spreadFlags(s.spread, p.packed.bits, p.n)
		return vector.Gather(dst, s.spread, rows)
	}
	s.flags = p.Read(s.flags, rows, s)
	dst = vector.Resize(dst, len(s.flags))
	for i, flag := range s.flags {
		dst[i] = flag == 1
	}
	return dst
}

func (d *runs) flags(dst []bool, n int, s *Scratch) []bool {
	dst = vector.Zeroed(dst, n)
	values, start := d.values.decodeInto(&s.first, d.count, s), int64(0)
	for i, end := range d.ends.decodeInto(&s.second, d.count, s) {
		for ; values[i] == 1 && start < end; start++ {
			dst[start] = true
		}
		start = end
	}
	return dst
}

func pickFlags(dst []bool, bits []byte, rows []uint32) []bool {
	dst = vector.Resize(dst, len(rows))
	for i, row := range rows {
		dst[i] = uint32(bits[row/8])&(1<<(row%8)) != 0
	}
	return dst
}

func spreadFlags(dst []bool, bits []byte, n int) []bool {
	const ones = 0x0101010101010101
	dst = vector.Resize(dst, n+7)
	out := vector.Bits(dst)
	for i, eight := range bits[:(n+7)/8] {
		binary.LittleEndian.PutUint64(out[8*i:8*i+8], (uint64(eight)*ones&0x8040201008040201+0x7F*ones)>>7&ones)
	}
	return dst[:n]
}

// changesIn counts, but for the last few, the flags that differ from the next.
func changesIn(bits []byte) (changes int) {
	for ; len(bits) > 8; bits = bits[8:] {
		differ := binary.LittleEndian.Uint64(bits) ^ binary.LittleEndian.Uint64(bits[1:])
		changes += int(differ * 0x0101010101010101 >> 56)
	}
	return changes
}
