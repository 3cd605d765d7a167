package encoding

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// lookup is a page's own dictionary, for a few values that lie far apart:
//
//	number of entries (uvarint) | packed entries | packed entry number of each row
type lookup struct {
	count          int
	entries, codes packed
}

const (
	lookupBits    = 9
	lookupEntries = 1 << lookupBits
)

func encodeLookup(e *Encoder, dst []byte, values []int64, width int) []byte {
	if width*3/4 <= lookupBits || !e.repeats(values) || !e.number(values, lookupEntries) {
		return nil
	}
	return e.appendPacked(e.appendPacked(wire.AppendCount(dst, len(e.first)), e.first), e.second)
}

// repeats reports whether the first values often recur. Neighbours that are equal, as those that stand for nulls are, count once.
func (e *Encoder) repeats(values []int64) bool {
	var sample [sampleSize]int64
	sample[0] = values[0]
	n := 1
	for i := 1; i < len(values) && n < sampleSize; i++ {
		if sample[n] = values[i]; values[i] != values[i-1] {
			n++
		}
	}
	return e.number(sample[:n], sampleSize*7/8)
}

// number puts the distinct values in e.first and each value's place among them
// in e.second. It gives up beyond the given number of distinct values.
func (e *Encoder) number(values []int64, most int) bool {
	const slotBits = lookupBits + 2
	var slots [1 << slotBits]uint16
	e.first, e.second = e.first[:0], vector.Resize(e.second, len(values))
	for i, x := range values {
		at := uint64(x) * hashFactor >> (64 - slotBits)
		for slots[at] != 0 && e.first[slots[at]-1] != x {
			at = (at + 1) % uint64(len(slots))
		}
		if slots[at] == 0 {
			if len(e.first) == most {
				return false
			}
			e.first = append(e.first, x)
			slots[at] = uint16(len(e.first))
		}
		e.second[i] = int64(slots[at] - 1)
	}
	return true
}

func parseLookup(r *wire.Reader, n int, old decoder, s *Scratch) decoder {
	count := r.Count(n)
	d := memory.Reuse[lookup](old)
	*d = lookup{count, parsePacked(r, count), parsePacked(r, n)}
	if r.OK() {
		r.Require(d.codes.below(int64(count), n, s))
	}
	return d
}

func (d *lookup) decode(dst []int64, s *Scratch) {
	entries := d.entries.decodeInto(&s.first, d.count, s)
	d.codes.decode(dst, s)
	for i, code := range dst {
		dst[i] = entries[code]
	}
}

func (d *lookup) pick(dst []int64, rows []uint32, s *Scratch) []int64 {
	dst, s.offsets = d.codes.pick(dst, rows), vector.Resize(s.offsets, len(rows))
	for i, code := range dst {
		s.offsets[i] = uint32(code)
	}
	return d.entries.pick(dst, s.offsets)
}
