package format

import (
	"slices"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// appendText encodes text end to end, and leaves e.laid describing the copy.
func (e *ChunkEncoder) appendText(dst []byte, v *vector.Vector) []byte {
	e.filled = vector.Resize(e.filled, v.Len())
	lengths, nulls, total := e.filled[:len(v.Spans)], vector.Bits(v.Nulls), 0
	for i, span := range v.Spans {
		length := span.Len()
		if i < len(nulls) {
			length &= int(nulls[i]) - 1
		}
		lengths[i], total = int64(length), total+length
	}
	dst = slices.Grow(e.appendStream(dst, e.filled), total+encoding.Padding)
	out := dst[len(dst) : len(dst)+total+encoding.Padding]
	e.laid.Reset(v.Type, v.Len())
	kernel.Concat(out, e.laid.Spans, v.Spans, e.filled, v.Data[:cap(v.Data)])
	e.laid.Data, e.laid.Nulls = out, append(e.laid.Nulls, v.Nulls...)
	return dst[:len(dst)+total]
}

// textValues is a stream of lengths, then the bytes of every row.
type textValues struct {
	offsets []uint32
	data    []byte
}

func parseText(r *wire.Reader, rows int, _ *vector.Vector, old pageValues, s *Scratch) pageValues {
	p := memory.Reuse[textValues](old)
	p.offsets = vector.Resize(p.offsets, rows+1) // the first stays 0
	if s.more = readStream(r, s.more, rows, s); !r.OK() {
		return p
	}
	shortest, longest := kernel.MinMax(s.more)
	total, ends := int64(0), p.offsets[1:]
	for i, length := range s.more {
		total += length
		ends[i] = uint32(total)
	}
	r.Require(shortest >= 0 && longest <= maxChunkBytes)
	p.data = r.Bytes(int(total))
	return p
}

func (p *textValues) name() string { return "text" }

func (p *textValues) read(dst *vector.Vector, rows []uint32, _ *Scratch) {
	dst.Data = p.data
	if rows == nil {
		starts, ends := p.offsets[:len(dst.Spans)], p.offsets[1:len(dst.Spans)+1]
		for i := range dst.Spans {
			dst.Spans[i] = vector.Span{Start: starts[i], End: ends[i]}
		}
	}
	for i, row := range rows {
		dst.Spans[i] = vector.Span{Start: p.offsets[row], End: p.offsets[row+1]}
	}
}

// codeValues is a stream of positions in the chunk's dictionary.
type codeValues struct {
	codes      encoding.Ints
	dictionary *vector.Vector
}

func parseCodes(r *wire.Reader, rows int, dictionary *vector.Vector, old pageValues, s *Scratch) pageValues {
	p := memory.Reuse[codeValues](old)
	p.codes.Parse(r, rows, &s.Scratch)
	if p.dictionary = dictionary; r.Require(dictionary != nil) {
		r.Require(p.codes.Below(int64(dictionary.Len()), &s.Scratch))
	}
	return p
}

func (p *codeValues) name() string { return "dictionary codes, " + p.codes.Name() }

func (p *codeValues) read(dst *vector.Vector, rows []uint32, s *Scratch) {
	dst.Codes = p.codes.Read(dst.Codes, rows, &s.Scratch)
	dst.Dictionary, dst.Data = p.dictionary, p.dictionary.Data
	kernel.LookUpSpans(dst.Spans, dst.Codes, p.dictionary.Spans)
}
