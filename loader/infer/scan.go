package infer

import (
	"encoding/binary"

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
	empty int        // how many cells are empty, once it has met one

	numbers     numberScanner
	seenBoolean bool
	order       int
	seenTime    bool   // ISO times of the reading's own kind are all one shape
	seenDates   uint64 // a bit for each shape of localTime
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
	case r.typ.Kind == types.Boolean && !r.rules.specialBooleans:
		s.kind = types.Boolean
	}
	return s
}

// run converts cells from i on, and returns the index at which it stopped.
func (s *scanner) run(i int) int {
	out := s.dst.Ints
	for ; ; i++ {
		switch {
		case s.kind == types.Boolean && s.seenBoolean:
			i += scanBooleans(out[i:], s.spans[i:], s.data)
		case s.kind == types.Date && s.seenDates != 0:
			i += s.localDates(out[i:], s.spans[i:])
		case s.numbers.anyMinus:
			i += s.numbers.signed(out[i:], s.spans[i:], s.data)
		case s.numbers.anyFloor:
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
			if s.empty == 0 {
				s.markEmpty(i)
			}
		case s.kind >= types.Date:
			out[i], ok = s.time(text)
		case s.kind == types.Boolean:
			s.seenBoolean = s.seenBoolean || isAnyOf(text, "true", "false")
		case s.kind != types.Null:
			out[i], ok = s.numbers.one(text)
		}
		if !ok {
			return i
		}
	}
}

// markEmpty makes every empty cell from the first on null, so that short need not stop at them.
func (s *scanner) markEmpty(first int) {
	s.dst.SetNull(first)
	spans, empty := s.spans[first:], 0
	nulls := vector.Bits(s.dst.Nulls)[first:][:len(spans)]
	for i, span := range spans {
		null := bit(span.Start == span.End)
		nulls[i] = byte(null)
		empty += int(null)
	}
	s.empty, s.numbers.floor[0] = empty, 0
}

// scanBooleans converts true and false in any letter case, and returns how many it did before meeting something else.
func scanBooleans(out []int64, spans []vector.Span, data []byte) int {
	const lowerCase = 0x20202020
	words := [2]uint64{'f'<<32 | 'e'<<24 | 's'<<16 | 'l'<<8 | 'a', 't'<<32 | 'e'<<24 | 'u'<<16 | 'r'<<8 | 't'}
	for i, span := range spans {
		text := data[span.Start:span.End]
		truth := uint(len("false") - len(text))
		if truth > 1 || uint64(text[0]|0x20)<<32|uint64(binary.LittleEndian.Uint32(text[len(text)-4:])|lowerCase) != words[truth] {
			return i
		}
		out[i] = int64(truth)
	}
	return len(spans)
}

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

// nonDigits marks the first byte above 9 in a word that is already xored with zeros, and perhaps later ones.
func nonDigits(word uint64) uint64 { return (word | (word + 0x76*eachByte)) & (0x80 * eachByte) }

func allDigits(word uint64) bool { return nonDigits(word) == 0 }

// pairs turns each digit's byte into the two-digit number that starts there.
func pairs(word uint64) uint64 { return word*10 + word>>8 }

// eightDigits returns the number whose first digit is the word's lowest byte.
func eightDigits(word uint64) uint64 {
	word = (pairs(word) & 0x00FF00FF00FF00FF) * (100<<16 + 1) >> 16
	return (word & 0x0000FFFF0000FFFF) * (10000<<32 + 1) >> 32
}
