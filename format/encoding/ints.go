// Package encoding turns runs of values into few bytes and back. Everything
// comes down to streams of integers, each stored by whichever scheme suits it.
package encoding

import (
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// Padding is the spare capacity that a buffer needs past a stream for it to be
// decoded in place, since the kernels read whole words.
const Padding = 64

// A scheme is a way to store a stream other than plain bit packing.
type scheme struct {
	name string
	// encode appends the stream, or returns nil if a sample shows that it would
	// not beat packing at the given bit width.
	encode func(e *Encoder, dst []byte, values []int64, width int) []byte
	parse  func(r *wire.Reader, n int, old decoder, s *Scratch) decoder
}

type decoder interface {
	decode(dst []int64, s *Scratch)
	// pick decodes a few rows, which may come in any order.
	pick(dst []int64, rows []uint32, s *Scratch) []int64
}

// A stream starts with its scheme's position here, plus one; 0 is bit packing.
var schemes = [...]scheme{
	{"run length", encodeRuns, parseRuns},
	{"delta", encodeDeltas, parseDeltas},
	{"dictionary", encodeLookup, parseLookup},
}

// sampleSize is how many values a scheme looks at before it commits to a pass.
const sampleSize = 64

// Encoder writes streams. It owns its buffers, so it serves one goroutine.
type Encoder struct {
	offsets       []uint32
	check, flags  []int64
	first, second []int64 // the parts that a scheme splits a stream into
	trial         []byte
}

// AppendInts appends a stream of values, and also returns their bounds.
func (e *Encoder) AppendInts(dst []byte, values []int64) (out []byte, least, greatest int64) {
	start := len(dst)
	frame := e.frame(values)
	dst = e.appendFrame(append(dst, 0), values, frame)
	if len(values) < sampleSize || frame.width == 0 {
		return dst, frame.base, frame.greatest
	}
	// Packed values can be read one at a time, which is worth a quarter of their size.
	toBeat := (len(dst) - start) * 3 / 4
	for i, scheme := range schemes {
		trial := scheme.encode(e, append(e.trial[:0], byte(i+1)), values, frame.width)
		if trial == nil {
			continue
		}
		if e.trial = trial; len(trial) < toBeat {
			dst = append(dst[:start], trial...)
			toBeat = len(trial)
		}
	}
	return dst, frame.base, frame.greatest
}

// Scratch holds the buffers of one goroutine's decoding.
type Scratch struct {
	offsets       []uint32
	beyond        vector.Mask
	whole, flags  []int64
	spread        []bool
	first, second []int64
}

// Ints is a parsed stream. It points into the parsed buffer.
type Ints struct {
	packed packed
	other  decoder // nil for bit packing
	scheme uint8
	n      int
}

// ParseInts reads a stream of n values. If r stays sound, no later use of the
// stream can go out of bounds.
func ParseInts(r *wire.Reader, n int, s *Scratch) (stream Ints) {
	stream.Parse(r, n, s)
	return stream
}

// Parse is ParseInts into a stream that is no longer needed, whose memory it reuses.
func (p *Ints) Parse(r *wire.Reader, n int, s *Scratch) {
	old := p.other
	if *p = (Ints{n: n, scheme: r.Byte()}); p.scheme == 0 {
		p.packed = parsePacked(r, n)
	} else if r.Require(int(p.scheme) <= len(schemes) && n > 0) {
		p.other = schemes[p.scheme-1].parse(r, n, old, s)
	}
}

// Name describes how the stream is stored.
func (p *Ints) Name() string {
	switch {
	case p.other != nil:
		return schemes[p.scheme-1].name
	case p.packed.width == 0:
		return "constant"
	}
	return "bit packed"
}

// Read returns the given rows, or all if rows is nil, in dst's array.
func (p *Ints) Read(dst []int64, rows []uint32, s *Scratch) []int64 {
	// Unpacking everything with SIMD beats picking out more than a few values without it.
	const sparse, verySparse = 6, 32
	switch {
	case rows == nil:
		return p.decode(dst, s)
	case p.other == nil && (len(rows)*sparse < p.n || p.packed.packing().Fast()):
		return p.packed.pick(dst, rows)
	case len(rows)*verySparse < p.n:
		return p.other.pick(dst, rows, s)
	}
	if d, ok := p.other.(*runs); ok && d.count*verySparse < p.n && 4*len(rows) < p.n {
		return d.follow(dst, rows, s)
	}
	s.whole = p.decode(s.whole, s)
	return vector.Gather(dst, s.whole, rows)
}

func (p *Ints) decode(dst []int64, s *Scratch) []int64 {
	dst = vector.Resize(dst, p.n)
	if p.other != nil {
		p.other.decode(dst, s)
	} else {
		p.packed.decode(dst, s)
	}
	return dst
}

// Range is the integers from Lo to Hi, both included.
type Range struct{ Lo, Hi int64 }

// Mark adds to mask the rows whose value lies in one of the ranges.
func (p *Ints) Mark(mask vector.Mask, ranges []Range, s *Scratch) {
	if p.other == nil && p.packed.narrow() {
		p.packed.mark(mask, p.n, ranges, s)
		return
	}
	s.whole = p.decode(s.whole, s)
	for _, r := range ranges {
		kernel.MarkBetween64(mask, s.whole, r.Lo, r.Hi)
	}
}

// Below reports whether every value is at least 0 and less than limit.
func (p *Ints) Below(limit int64, s *Scratch) bool {
	if p.other == nil {
		return p.packed.below(limit, p.n, s)
	}
	if d, ok := p.other.(*runs); ok {
		return d.values.below(limit, d.count, s)
	}
	s.whole = p.decode(s.whole, s)
	least, greatest := kernel.MinMax(s.whole)
	return least >= 0 && greatest < limit
}
