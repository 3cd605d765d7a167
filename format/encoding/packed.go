package encoding

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// packed stores each value as base + step*offset, with offsets of one bit width:
//
//	width (byte) | base (varint) | step (uvarint) | offsets, low bit first
//
// The step takes out a factor that all values share, such as the million in
// whole-second timestamps. It is 1 when offsets need more than 32 bits.
type packed struct {
	base  int64
	step  uint64
	width int
	bits  []byte
}

// frame is how a run of values will be packed.
type frame struct {
	packed
	greatest int64
}

// frame finds the packing for values, and leaves narrow offsets in e.offsets.
func (e *Encoder) frame(values []int64) (f frame) {
	if f.step = 1; len(values) == 0 {
		return f
	}
	f.base, f.greatest = kernel.MinMax(values)
	spread := uint64(f.greatest - f.base)
	e.offsets = vector.Resize(e.offsets, len(values))
	if step := likelyStep(values, f.base, spread); step > 1 && spread/step <= math.MaxUint32 && e.divide(values, f.base, step) {
		f.step = step
	} else if spread > 0 && spread <= math.MaxUint32 {
		kernel.Narrow(e.offsets, values, f.base, 0, 1)
	}
	f.width = bits.Len64(spread / f.step)
	return f
}

// likelyStep is the greatest common divisor of a sample of offsets.
func likelyStep(values []int64, base int64, step uint64) uint64 {
	for i := 0; i < len(values) && step > 1; i += len(values)/sampleSize + 1 {
		for rest := uint64(values[i] - base); rest != 0; {
			step, rest = rest, step%rest
		}
	}
	return step
}

// divide fills e.offsets and reports whether step divided every offset. An
// exact division by an odd number is a multiplication by its inverse.
func (e *Encoder) divide(values []int64, base int64, step uint64) bool {
	shift := bits.TrailingZeros64(step)
	odd := uint32(step >> shift)
	inverse := odd
	for range 4 {
		inverse *= 2 - odd*inverse
	}
	kernel.Narrow(e.offsets, values, base, uint64(shift), inverse)
	e.check = vector.Resize(e.check, len(values))
	kernel.Widen(e.check, e.offsets, base, step)
	return bytes.Equal(unsafecast.Slice[byte](e.check), unsafecast.Slice[byte](values)) &&
		(step <= math.MaxUint32 || !wraps(e.offsets, step))
}

func wraps(offsets []uint32, step uint64) bool {
	overflow, _ := bits.Mul64(uint64(slices.Max(offsets)), step)
	return overflow != 0
}

func (e *Encoder) appendPacked(dst []byte, values []int64) []byte {
	return e.appendFrame(dst, values, e.frame(values))
}

func (p packed) appendHeader(dst []byte) []byte {
	return binary.AppendUvarint(binary.AppendVarint(append(dst, byte(p.width)), p.base), p.step)
}

func (e *Encoder) appendFrame(dst []byte, values []int64, f frame) []byte {
	dst = f.appendHeader(dst)
	size := packedSize(len(values), f.width)
	dst = slices.Grow(dst, size+Padding)
	out := dst[len(dst) : len(dst)+size+Padding]
	clear(out)
	if f.narrow() {
		bitpack.Pack(out, e.offsets, uint(f.width))
	} else if f.width > 0 {
		e.check = vector.Resize(e.check, len(values))
		for i, x := range values {
			e.check[i] = x - f.base
		}
		bitpack.Pack(out, e.check, uint(f.width))
	}
	return dst[:len(dst)+size]
}

func packedSize(n, width int) int { return (n*width + 7) / 8 }

func parsePacked(r *wire.Reader, n int) packed {
	p := packed{width: int(r.Byte()), base: r.Varint(), step: r.Uvarint()}
	r.Require(p.width <= 64 && p.step > 0 && (p.width <= 32 || p.step == 1))
	if p.bits = r.Bytes(packedSize(n, p.width)); !r.OK() {
		return packed{step: 1}
	}
	if cap(p.bits)-len(p.bits) < Padding {
		p.bits = append(make([]byte, 0, len(p.bits)+Padding), p.bits...)
	}
	p.bits = p.bits[:len(p.bits)+Padding]
	return p
}

func (p *packed) narrow() bool { return p.width > 0 && p.width <= 32 }

func (p *packed) unpack(n int, s *Scratch) []uint32 {
	s.offsets = vector.Resize(s.offsets, n)
	bitpack.Unpack(s.offsets, p.bits, uint(p.width))
	return s.offsets
}

func (p *packed) decode(dst []int64, s *Scratch) {
	switch {
	case len(dst) == 0:
	case p.packing().Fast(), p.packing().LongFast():
		p.packing().Unpack(dst)
	case p.width == 0:
		s.offsets = vector.Zeroed(s.offsets, len(dst))
		kernel.Widen(dst, s.offsets, p.base, 0)
	case p.narrow():
		kernel.Widen(dst, p.unpack(len(dst), s), p.base, p.step)
	default:
		bitpack.Unpack(dst, p.bits, uint(p.width))
		for i := range dst {
			dst[i] += p.base
		}
	}
}

func (p *packed) packing() *kernel.Packing {
	return &kernel.Packing{Bits: p.bits, Width: p.width, Base: p.base, Step: p.step}
}

func (p *packed) pick(dst []int64, rows []uint32) []int64 {
	dst = vector.Resize(dst, len(rows))
	p.packing().Pick(dst, rows)
	return dst
}

// mark compares the offsets themselves, against ranges moved into their terms.
func (p *packed) mark(mask vector.Mask, n int, ranges []Range, s *Scratch) {
	var offsets []uint32
	if len(ranges) > 2 || !p.packing().MarksFast() {
		offsets = p.unpack(n, s)
	}
	for _, r := range ranges {
		if r.Hi < p.base {
			continue
		}
		lo, hi := uint64(0), min(uint64(r.Hi-p.base)/p.step, math.MaxUint32)
		if r.Lo > p.base {
			lo = (uint64(r.Lo-p.base)-1)/p.step + 1
		}
		if lo <= hi && offsets == nil {
			p.packing().MarkOffsets(mask, n, uint32(lo), uint32(hi))
		} else if lo <= hi {
			kernel.MarkBetween32(mask, offsets, uint32(lo), uint32(hi))
		}
	}
}

// below is Ints.Below for n values. The width often settles it, and comparing offsets is faster than decoding.
func (p *packed) below(limit int64, n int, s *Scratch) bool {
	if n == 0 {
		return true
	}
	if p.width > 32 || p.step != 1 || p.base < 0 || p.base >= limit {
		least, greatest := kernel.MinMax(p.decodeInto(&s.whole, n, s))
		return least >= 0 && greatest < limit
	}
	if limit-p.base >= 1<<p.width {
		return true
	}
	s.beyond = vector.Zeroed(s.beyond, vector.MaskWords(n))
	p.mark(s.beyond, n, []Range{{Lo: limit, Hi: math.MaxInt64}}, s)
	return s.beyond.Empty()
}
