package infer

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// scanner converts the cells of a page that are in a common form, and stops at
// the others for the general parser.
//
// It gathers no evidence. Instead it also stops at the first cell of each
// shape, a shape being all that the evidence could tell apart. What it converts
// therefore adds nothing but a count, and the rules exist only once.
type scanner struct {
	dst   *vector.Vector
	data  []byte
	spans []vector.Span
	kind  types.Kind // Null if there is no kernel
	empty int        // how many empty cells it has passed

	numbers   numberScanner
	order     int
	seenTime  bool   // ISO times of the reading's own kind are all one shape
	seenDates uint64 // a bit for each shape of localTime
}

// newScanner resets dst. long allows numbers with more digits than a DOUBLE is
// sure to keep, which differ in their evidence until one has proved lossy.
func newScanner(r *Reading, dst, cells *vector.Vector, long bool) scanner {
	dst.Reset(r.typ, cells.Len())
	s := scanner{dst: dst, data: cells.Data, spans: cells.Spans, order: r.order}
	switch {
	case r.typ.IsNumber() && !r.rules.specialNumbers && s.numbers.init(r, long):
		s.kind = r.typ.Kind
	case r.typ.IsTime() && !r.rules.specialDates:
		s.kind = r.typ.Kind
	}
	return s
}

// run converts cells from i on, and returns the index at which it stopped.
func (s *scanner) run(i int) int {
	out := s.dst.Ints
	for ; ; i++ {
		switch {
		case s.kind == types.Null:
		case s.kind < types.Date:
			i += s.numbers.short(out[i:], s.spans[i:], s.data)
		case s.kind == types.Date && s.seenTime:
			i += scanISO(out[i:], s.spans[i:], s.data, dateLength)
		case s.kind == types.Timestamp && s.seenTime:
			i += scanISO(out[i:], s.spans[i:], s.data, timestampLength)
		}
		if i == len(s.spans) {
			return i
		}
		text, ok := s.data[s.spans[i].Start:s.spans[i].End], false
		switch {
		case len(text) == 0:
			out[i], ok = 0, true
			s.dst.SetNull(i)
			s.empty++
		case s.kind >= types.Date:
			out[i], ok = s.time(text)
		case s.kind != types.Null:
			out[i], ok = s.numbers.one(text)
		}
		if !ok {
			return i
		}
	}
}

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

// allDigits reports whether each byte of a word, already xored with zeros, is at most 9.
func allDigits(word uint64) bool { return (word|(word+0x76*eachByte))&(0x80*eachByte) == 0 }

// pairs turns each digit's byte into the two-digit number that starts there.
func pairs(word uint64) uint64 { return word*10 + word>>8 }

// eightDigits returns the number whose first digit is the word's lowest byte.
func eightDigits(word uint64) uint64 {
	word = (pairs(word) & 0x00FF00FF00FF00FF) * (100<<16 + 1) >> 16
	return (word & 0x0000FFFF0000FFFF) * (10000<<32 + 1) >> 32
}
