package kernel

import (
	"encoding/binary"
	"math"

	"example.com/tablefs/internal/simd"
)

// Packing is values stored as Base + Step*offset, with offsets of Width bits, low bit
// first. Bits has 64 spare bytes after them. Assembly depends on the order of the fields.
type Packing struct {
	Bits  []byte
	Width int
	Base  int64
	Step  uint64
}

// Fast reports whether Unpack and Pick have SIMD for this packing on this processor.
func (p *Packing) Fast() bool {
	return simd.AVX512 && p.Width > 0 && p.Width <= 32 && p.Step <= math.MaxUint32
}

// LongFast is Fast for Unpack alone, and for offsets of over 32 bits, as those of doubles are.
func (p *Packing) LongFast() bool { return simd.AVX512 && p.Width > 32 && p.Step == 1 }

// Unpack fills dst with the first values.
func (p *Packing) Unpack(dst []int64) {
	done := 0
	if p.Fast() && len(dst) >= 8 {
		done = widely(len(dst), 8)
		unpackWide(dst[:done], p)
	} else if p.LongFast() && len(dst) >= 8 {
		done = widely(len(dst), 8)
		unpackLongWide(dst[:done], p)
	}
	for row := done; row < len(dst); row++ {
		dst[row] = p.at(uint(row))
	}
}

// Pick fills dst with the values of some rows, all of which must exist.
func (p *Packing) Pick(dst []int64, rows []uint32) {
	done := 0
	if dst = dst[:len(rows)]; p.closeTogether(rows) {
		done = widely(len(rows), 16)
		pickCloseWide(dst, rows[:done], p)
	}
	if n := widely(len(rows)-done, 8); n > 0 && p.Fast() {
		pickWide(dst[done:], rows[done:done+n], p)
		done += n
	}
	for i := done; i < len(rows); i++ {
		dst[i] = p.at(uint(rows[i]))
	}
}

// closeTogether reports whether sixteen of the rows usually lie within one load, and suit lanes of 32 bits.
func (p *Packing) closeTogether(rows []uint32) bool {
	const usualBits, mostBytes = 400, 1 << 27
	if len(rows) < 16 || !p.MarksFast() || len(p.Bits) > mostBytes {
		return false
	}
	return uint64(rows[len(rows)-1]-rows[0])*uint64(p.Width)*16 <= usualBits*uint64(len(rows))
}

func (p *Packing) at(row uint) int64 {
	bit := row * uint(p.Width)
	word := binary.LittleEndian.Uint64(p.Bits[bit/8:]) >> (bit % 8)
	if p.Width > 56 {
		word |= uint64(p.Bits[bit/8+8]) << (64 - bit%8)
	}
	return p.Base + int64(word&(1<<uint(p.Width)-1)*p.Step)
}

// MarksFast is Fast for MarkOffsets, whose lanes of 32 bits hold an offset that starts at any bit.
func (p *Packing) MarksFast() bool { return p.Fast() && p.Width <= 32-7 }

// MarkOffsets is MarkBetween32 for the first n offsets.
func (p *Packing) MarkOffsets(mask []uint64, n int, lo, hi uint32) {
	done := 0
	if p.MarksFast() && n >= 64 {
		done = widely(n, 64)
		markOffsetsWide(mask[:done/64], p, lo, hi-lo)
	}
	offsets := Packing{Bits: p.Bits, Width: p.Width, Step: 1}
	for row := done; row < n; row++ {
		if x := offsets.at(uint(row)); int64(lo) <= x && x <= int64(hi) {
			mask[row/64] |= 1 << (row % 64)
		}
	}
}
