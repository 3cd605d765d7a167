package infer

import (
	"encoding/binary"
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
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

	searched    bool // for an empty cell
	numbers     numberScanner
	seenBoolean bool
	orders      [spellings]int
	seenTime    bool   // ISO times of the reading's own kind are all one shape
	seenDates   uint64 // a bit for each shape of localTime
}

// start resets dst for a new scanner. Sizes are those of the column, or nil if no evidence is wanted.
func (s *scanner) start(r *Reading, dst, cells *vector.Vector, sizes *lazySizes) {
	dst.Reset(r.typ, cells.Len())
	*s = scanner{dst: dst, data: cells.Data, spans: cells.Spans, orders: r.orders}
	switch {
	case r.typ.IsNumber() && !r.rules.specialNumbers && s.numbers.init(r, sizes):
		s.kind = r.typ.Kind
	case r.typ.IsTime() && !r.rules.specialDates:
		s.kind = r.typ.Kind
	case r.typ.Kind == types.Boolean && !r.rules.specialBooleans:
		s.kind = types.Boolean
	}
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
		case s.numbers.mixed.on:
			if s.empty == 0 && !s.searched {
				s.findEmpty(i)
			}
			i = s.mixed(i)
		case s.numbers.anyMinus:
			i += s.numbers.signed(out[i:], s.spans[i:], s.data)
		case s.numbers.anyFloor:
			i += s.numbers.short(out[i:], s.spans[i:], s.data)
		case s.kind == types.Date && s.seenTime:
			if simd.AVX2 {
				i += datesByFours(out[i:], s.spans[i:], s.data)
			}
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
			s.seenBoolean = s.seenBoolean || cell.IsBoolean(text)
		case s.kind != types.Null:
			out[i], ok = s.numbers.one(text)
			s.numbers.noteDetour(i)
		}
		if !ok {
			return i
		}
	}
}

// findEmpty is for a kernel that does not stop at empty cells.
func (s *scanner) findEmpty(from int) {
	s.searched = true
	if i := slices.IndexFunc(s.spans[from:], func(span vector.Span) bool { return span.Start == span.End }); i >= 0 {
		s.markEmpty(from + i)
	}
}

// markEmpty makes every empty cell from the first on null, so that short need not stop at them.
func (s *scanner) markEmpty(first int) {
	s.dst.SetNull(first)
	s.empty, s.numbers.floor[0] = kernel.MarkEmpty(s.dst.Nulls[first:], s.spans[first:]), 0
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

const zeros = kernel.Zeros

func allDigits(word uint64) bool { return kernel.NonDigits(word) == 0 }
