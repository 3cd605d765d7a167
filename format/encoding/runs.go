package encoding

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// runs suits values that repeat side by side:
//
//	number of runs (uvarint) | packed value of each | packed row at which each ends
type runs struct {
	count        int
	values, ends packed
}

func encodeRuns(e *Encoder, dst []byte, values []int64, width int) []byte {
	changes := 0
	for i := 1; i < len(values); i += len(values) / sampleSize {
		if values[i] != values[i-1] {
			changes++
		}
	}
	// A run costs its value and its end, and short runs decode slowly.
	const endBits, shortestRun = 11, 8
	if changes*shortestRun > sampleSize || changes*(width+endBits) > sampleSize*width {
		return nil
	}
	e.first, e.second = splitRuns(e.first, e.second, values)
	return e.appendPacked(e.appendPacked(wire.AppendCount(dst, len(e.first)), e.first), e.second)
}

// splitRuns gives the value and the end of each run. It has no branch, since runs end at random in a sparse column.
func splitRuns(repeated, ends, values []int64) (_, _ []int64) {
	ends = vector.Resize(ends, len(values))
	last, previous := 0, values[0]
	for i, x := range values {
		ends[last] = int64(i)
		differ := uint64(x ^ previous)
		last, previous = last+int((differ|-differ)>>63), x
	}
	ends[last] = int64(len(values))
	repeated, ends = vector.Resize(repeated, last+1), ends[:last+1]
	for i, end := range ends {
		repeated[i] = values[end-1]
	}
	return repeated, ends
}

func parseRuns(r *wire.Reader, n int, old decoder, s *Scratch) decoder {
	count := r.Count(n)
	d := memory.Reuse[runs](old)
	*d = runs{count, parsePacked(r, count), parsePacked(r, count)}
	if r.Require(count > 0) {
		ends := d.ends.decodeInto(&s.second, count, s)
		r.Require(ends[0] > 0 && slices.IsSorted(ends) && ends[count-1] == int64(n))
	}
	return d
}

func (d *runs) decode(dst []int64, s *Scratch) {
	values, start := d.values.decodeInto(&s.first, d.count, s), int64(0)
	for i, end := range d.ends.decodeInto(&s.second, d.count, s) {
		// Filling past the end of a run, which the next overwrites, saves most branches on its length.
		value := values[i]
		for ; start < end && start+16 <= int64(len(dst)); start += 16 {
			pair, to := [2]int64{value, value}, (*[16]int64)(dst[start:])
			*(*[2]int64)(to[0:]), *(*[2]int64)(to[2:]), *(*[2]int64)(to[4:]), *(*[2]int64)(to[6:]) = pair, pair, pair, pair
			*(*[2]int64)(to[8:]), *(*[2]int64)(to[10:]), *(*[2]int64)(to[12:]), *(*[2]int64)(to[14:]) = pair, pair, pair, pair
		}
		for ; start < end; start++ {
			dst[start] = value
		}
		start = end
	}
}

func (d *runs) pick(dst []int64, rows []uint32, s *Scratch) []int64 {
	ends := d.ends.decodeInto(&s.second, d.count, s)
	s.offsets = vector.Resize(s.offsets, len(rows))
	for i, row := range rows {
		s.offsets[i] = uint32(kernel.CountBelow(ends, int64(row)+1))
	}
	return d.values.pick(dst, s.offsets)
}

func (p *packed) decodeInto(buffer *[]int64, n int, s *Scratch) []int64 {
	*buffer = vector.Resize(*buffer, n)
	p.decode(*buffer, s)
	return *buffer
}

// follow is pick for rows that mostly lie in the run of the one before.
func (d *runs) follow(dst []int64, rows []uint32, s *Scratch) []int64 {
	values, ends := d.values.decodeInto(&s.first, d.count, s), d.ends.decodeInto(&s.second, d.count, s)
	dst = vector.Resize(dst, len(rows))
	var start, end, value int64
	for i, row := range rows {
		if int64(row) < start || int64(row) >= end {
			run := kernel.CountBelow(ends, int64(row)+1)
			if start, end, value = 0, ends[run], values[run]; run > 0 {
				start = ends[run-1]
			}
		}
		dst[i] = value
	}
	return dst
}
