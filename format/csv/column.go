package csv

import (
	"bytes"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Column makes dst hold one column of the page as text, with empty cells null.
// The text is valid until the next call, and has padding after it.
func (s *Scanner) Column(column int, dst *vector.Vector) {
	dst.Reset(types.Of(types.String), len(s.rows))
	text := s.block.text
	dst.Data = text[:len(text)+padding]
	var anyEmpty, anyQuoted bool
	if s.Spaced || len(s.block.afterQuotes) > 0 {
		anyEmpty, anyQuoted = s.paddedSpans(column, dst.Spans)
	} else {
		anyEmpty = s.rawSpans(column, dst.Spans)
		if s.block.quoted {
			if anyQuoted = startsWithQuote(dst.Spans, text, s.Quote); anyQuoted {
				anyEmpty = stripQuotes(dst.Spans, text, s.Quote)
			}
		}
	}
	if (anyQuoted || s.Dump) && s.block.escaped {
		s.unescape(column, dst)
	}
	if s.formulas {
		unwrapCodes(dst)
	}
	if anyEmpty || s.Dump || s.formulas {
		kernel.NullEmpties(dst)
	}
}

func (s *Scanner) rawSpans(column int, spans []vector.Span) (anyEmpty bool) {
	rows, ends := s.rows[:len(spans)], s.ends
	var underflow uint32 // gains its top bit from a length of 0
	if column == 0 {
		for i, row := range rows {
			end := ends[row.first]
			spans[i] = vector.Span{Start: row.start, End: end}
			underflow |= end - row.start - 1
		}
		return underflow>>31 != 0
	}
	if n, fields := len(rows), s.layout.fields; n > 0 && int(rows[n-1].first) == (n-1)*fields {
		return between(spans, ends[column-1:], fields) // no record was skipped
	}
	for i, row := range rows {
		at := int(row.first) + column - 1
		end, start := ends[at+1], ends[at]+1
		spans[i] = vector.Span{Start: start, End: end}
		underflow |= end - start - 1
	}
	return underflow>>31 != 0
}

func startsWithQuote(spans []vector.Span, text []byte, quote byte) bool {
	for _, span := range spans {
		if text[span.Start] == quote {
			return true
		}
	}
	return false
}

// stripQuotes has no branch on the data, since quoted and bare cells often alternate at random.
func stripQuotes(spans []vector.Span, text []byte, quote byte) (anyEmpty bool) {
	var underflow uint32
	for i, span := range spans {
		quoted := (uint32(text[span.Start]^quote) - 1) >> 31
		start, end := span.Start+quoted, span.End-quoted
		spans[i] = vector.Span{Start: start, End: end}
		underflow |= end - start - 1
	}
	return underflow>>31 != 0
}

func (s *Scanner) paddedSpans(column int, spans []vector.Span) (anyEmpty, anyQuoted bool) {
	for i, row := range s.rows {
		rec := row.record()
		start, end, quoted := s.content(&rec, column)
		spans[i] = vector.Span{Start: uint32(start), End: uint32(end)}
		anyEmpty, anyQuoted = anyEmpty || start == end, anyQuoted || quoted
	}
	return anyEmpty, anyQuoted
}

// unescape moves the column to a buffer of its own if any of its cells holds an escape.
func (s *Scanner) unescape(column int, dst *vector.Vector) {
	if !s.holds(dst, s.Quote) && (s.Escape == 0 || !s.holds(dst, s.Escape)) {
		return
	}
	text := s.unescaped[:0]
	for i, row := range s.rows {
		rec, start := row.record(), len(text)
		text = s.appendValue(text, &rec, column)
		dst.Spans[i] = vector.Span{Start: uint32(start), End: uint32(len(text))}
	}
	s.unescaped = append(text, make([]byte, padding)...)
	dst.Data = s.unescaped
}

func (s *Scanner) holds(cells *vector.Vector, c byte) bool {
	s.quoting = vector.Resize(s.quoting, cells.Len())
	kernel.ClassifyQuoting(s.quoting, cells.Spans, cells.Data, s.Separator, c)
	return slices.Contains(s.quoting, kernel.Escaped)
}

// unwrapCodes takes the code out of ="00123", with which exports keep a spreadsheet from reading it as a number.
func unwrapCodes(cells *vector.Vector) {
	for i := range cells.Spans {
		code, isFormula := bytes.CutPrefix(cells.Bytes(i), []byte(`="`))
		if isFormula && bytes.IndexByte(code, '"') == len(code)-1 && len(code) > 0 && (len(code) == 1 || bytes.ContainsAny(code, "0123456789")) {
			cells.Spans[i].Start, cells.Spans[i].End = cells.Spans[i].Start+2, cells.Spans[i].End-1
		}
	}
}
