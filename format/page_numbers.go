package format

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// appendNumbers encodes a page of any type but text, and sets its bounds.
func (e *ChunkEncoder) appendNumbers(dst []byte, v *vector.Vector, stats *Stats) ([]byte, layout) {
	values := withoutNulls(&e.filled, v.Ints, v.Nulls)
	if slices.ContainsFunc(v.High, func(high int64) bool { return high != 0 }) {
		stats.Min, stats.Max = wideBounds(v)
		dst = e.appendStream(dst, values)
		return e.appendStream(dst, withoutNulls(&e.filled, v.High, v.Nulls)), wideLayout
	}
	if v.Type.Kind == types.Double && e.scaled.Scale(values) {
		stats.Min.Int, stats.Max.Int = kernel.MinMax(values)
		dst = wire.AppendCount(wire.AppendCount(dst, e.scaled.Exponent), len(e.scaled.Rows))
		dst = e.appendStream(e.appendStream(dst, e.scaled.Ints), e.scaled.Rows)
		return e.appendStream(dst, e.scaled.Keys), scaledLayout
	}
	dst, stats.Min.Int, stats.Max.Int = e.streams.AppendInts(dst, values)
	return dst, intsLayout
}

// withoutNulls returns values with each null replaced by the nearest value before it, or else after.
func withoutNulls(buffer *[]int64, values []int64, nulls []bool) []int64 {
	if len(nulls) == 0 {
		return values
	}
	filled, last := vector.Resize(*buffer, len(values)), values[slices.Index(nulls, false)]
	values, filled = values[:len(nulls)], filled[:len(nulls)]
	for i, null := range vector.Bits(nulls) {
		if x := values[i]; null == 0 { // loading x first lets the compiler drop the branch
			last = x
		}
		filled[i] = last
	}
	*buffer = filled
	return filled
}

// intValues is one stream of the values themselves.
type intValues struct{ encoding.Ints }

func parseInts(r *wire.Reader, rows int, _ *vector.Vector, old pageValues, s *Scratch) pageValues {
	p := memory.Reuse[intValues](old)
	p.Parse(r, rows, &s.Scratch)
	return p
}

func (p *intValues) name() string { return p.Name() }

func (p *intValues) read(dst *vector.Vector, rows []uint32, s *Scratch) {
	dst.Ints = p.Read(dst.Ints, rows, &s.Scratch)
}

// wideValues is two streams, the low and the high halves of 128-bit decimals.
type wideValues struct{ low, high encoding.Ints }

func parseWide(r *wire.Reader, rows int, _ *vector.Vector, _ pageValues, s *Scratch) pageValues {
	return &wideValues{encoding.ParseInts(r, rows, &s.Scratch), encoding.ParseInts(r, rows, &s.Scratch)}
}

func (p *wideValues) name() string { return "128-bit " + p.low.Name() }

func (p *wideValues) read(dst *vector.Vector, rows []uint32, s *Scratch) {
	dst.Ints, dst.High = p.low.Read(dst.Ints, rows, &s.Scratch), p.high.Read(dst.High, rows, &s.Scratch)
}

// scaledValues is doubles as in encoding.Scaled:
//
//	exponent | number of exceptions | stream of integers | stream of exceptions' rows | stream of their keys
type scaledValues struct {
	exponent   int
	ints       encoding.Ints
	keys       []int64
	exceptions vector.Mask // empty if there are none
	before     []uint32    // for each word of exceptions, how many come earlier
}

func parseScaled(r *wire.Reader, rows int, _ *vector.Vector, _ pageValues, s *Scratch) pageValues {
	p := &scaledValues{exponent: r.Count(encoding.MaxExponent)}
	exceptions := r.Count(rows)
	p.ints = encoding.ParseInts(r, rows, &s.Scratch)
	if s.more = readStream(r, s.more, exceptions, s); len(s.more) > 0 {
		p.exceptions, p.before = make(vector.Mask, vector.MaskWords(rows)), make([]uint32, vector.MaskWords(rows))
	}
	previous := int64(-1)
	for i, row := range s.more {
		if !r.Require(row > previous && row < int64(rows)) {
			return p
		}
		if p.exceptions[row/64] == 0 {
			p.before[row/64] = uint32(i)
		}
		p.exceptions.Add(int(row))
		previous = row
	}
	p.keys = readStream(r, nil, exceptions, s)
	return p
}

func (p *scaledValues) name() string { return fmt.Sprintf("scaled decimals, %s", p.ints.Name()) }

func (p *scaledValues) read(dst *vector.Vector, rows []uint32, s *Scratch) {
	dst.Ints = p.ints.Read(dst.Ints, rows, &s.Scratch)
	encoding.Unscale(dst.Ints, p.exponent)
	switch keys := p.keys; {
	case len(keys) == 0:
	case rows == nil:
		for i, word := range p.exceptions {
			for ; word != 0; word, keys = word&(word-1), keys[1:] {
				dst.Ints[64*i+bits.TrailingZeros64(word)] = keys[0]
			}
		}
	default:
		for at, row := range rows {
			if upToRow := p.exceptions[row/64] << (63 - row%64); int64(upToRow) < 0 {
				dst.Ints[at] = keys[int(p.before[row/64])+bits.OnesCount64(upToRow)-1]
			}
		}
	}
}

// readStream parses and decodes a stream at once. It returns nothing if r fails.
func readStream(r *wire.Reader, dst []int64, n int, s *Scratch) []int64 {
	if stream := encoding.ParseInts(r, n, &s.Scratch); r.OK() {
		return stream.Read(dst, nil, &s.Scratch)
	}
	return dst[:0]
}
