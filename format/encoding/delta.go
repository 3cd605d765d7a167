package encoding

import (
	"encoding/binary"
	"math/bits"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// deltas suits values that rise or fall steadily:
//
//	first value (varint) | packed differences between neighbours
type deltas struct {
	first       int64
	differences packed
}

func encodeDeltas(e *Encoder, dst []byte, values []int64, width int) []byte {
	sample := e.frame(e.differences(values[:sampleSize]))
	if sample.width*4 > width*3 || bits.Len64(uint64(sample.greatest-sample.base)) == 64 {
		return nil
	}
	return e.appendPacked(binary.AppendVarint(dst, values[0]), e.differences(values))
}

func (e *Encoder) differences(values []int64) []int64 {
	e.first = vector.Resize(e.first, len(values)-1)
	out, next := e.first, values[1:]
	for i := range out {
		out[i] = next[i] - values[i]
	}
	return out
}

func parseDeltas(r *wire.Reader, n int, old decoder, _ *Scratch) decoder {
	d := memory.Reuse[deltas](old)
	*d = deltas{r.Varint(), parsePacked(r, n-1)}
	return d
}

func (d *deltas) decode(dst []int64, s *Scratch) {
	dst[0] = d.first
	d.differences.decode(dst[1:], s)
	kernel.RunningSum(dst)
}

func (d *deltas) pick(dst []int64, rows []uint32, s *Scratch) []int64 {
	var last uint32
	for _, row := range rows {
		last = max(last, row)
	}
	s.whole = vector.Resize(s.whole, int(last)+1)
	d.decode(s.whole, s)
	return vector.Gather(dst, s.whole, rows)
}
