package csv

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Skipped counts the records that were not rows.
type Skipped struct{ Blank, Headers int64 }

// Add adds the counts of another block.
func (s *Skipped) Add(other Skipped) {
	s.Blank += other.Blank
	s.Headers += other.Headers
}

// Notes describes what was skipped.
func (s Skipped) Notes() (notes []string) {
	if s.Blank > 0 {
		notes = append(notes, "skipped "+count(s.Blank, "blank row"))
	}
	if s.Headers > 0 {
		notes = append(notes, "skipped "+count(s.Headers, "repeated header"))
	}
	return notes
}

// Scanner reads the rows of a block, a page at a time. It never changes the
// block. The zero value is ready for Reset.
type Scanner struct {
	Skipped Skipped

	checker
	layout    *Layout
	rows      []row
	unescaped []byte
	quoting   []kernel.Quoting
}

// row is a record that has the layout's number of fields.
type row struct{ start, first uint32 }

// Reset starts on a block.
func (s *Scanner) Reset(b *Block, layout *Layout) {
	s.reset(b, layout.Dialect)
	s.layout, s.Skipped, s.rows = layout, Skipped{}, s.rows[:0]
}

// NextPage moves on to the next maxRows rows and returns their number, which is
// smaller only at the end of the block. At a bad record it returns the rows
// before it together with the error. If that is a BadRecord, the next call goes on after it.
func (s *Scanner) NextPage(maxRows int) (int, error) {
	s.forget()
	s.rows = s.rows[:0]
	layout := s.layout
	var rec record
	for len(s.rows) < maxRows {
		if !s.next(&rec) {
			return len(s.rows), s.named(s.checkRest())
		}
		if rec.fields != layout.fields || s.isSuspect(&rec) || s.mayNotBeData(&rec) {
			if keep, err := s.examine(&rec); err != nil {
				return len(s.rows), err
			} else if !keep {
				continue
			}
		}
		s.rows = append(s.rows, row{uint32(rec.start), uint32(rec.first)})
		s.takeRegular(maxRows)
	}
	return len(s.rows), nil
}

// mayNotBeData is a quick test that passes nearly every ordinary row.
func (s *Scanner) mayNotBeData(rec *record) bool {
	start, end, _ := s.content(rec, 0)
	layout := s.layout
	return start == end || layout.fields > len(layout.Names) || layout.headers.mayBeName(s.block.text[start:end])
}

// examine reports whether a record is a row to keep.
func (s *Scanner) examine(rec *record) (keep bool, err error) {
	layout := s.layout
	if s.isSuspect(rec) {
		if err := s.check(rec); err != nil {
			return false, s.named(err)
		}
	}
	if layout.skips(s.block.text[rec.start:rec.end]) {
		s.Skipped.Blank++
		return false, nil
	}
	switch layout.headers.match(&s.records, rec) {
	case sameOrder:
		s.Skipped.Headers++
		return false, nil
	case otherOrder:
		return false, badLine(s.block.lineAt(rec.start), "the header is repeated with its columns in another order; split the file here")
	}
	if rec.fields != layout.fields {
		return false, s.wrongFieldCount(rec)
	}
	for field := len(layout.Names); field < rec.fields; field++ {
		if len(trim(s.value(rec, field))) == 0 {
			continue
		}
		if layout.unnamedFields {
			return false, ErrUnnamedColumn
		}
		err := badLine(s.block.lineAt(rec.start), "there is a value beyond the header's %s; fix the row", count(len(layout.Names), "column"))
		err.Column = field + 1
		return false, s.confine(err, rec)
	}
	return true, nil
}

func (s *Scanner) wrongFieldCount(rec *record) error {
	advice := "fix the row, or set skip_rows or skip_footer if the table does not span the whole file"
	if s.layout.bare {
		advice = "give a value for each of the table's columns, quote any that holds the separator, or set delimiter"
	} else if rec.fields > s.layout.fields {
		advice = "quote any value that holds the separator, or set delimiter or skip_rows"
	}
	err := badLine(s.block.lineAt(rec.start), "the row has %s instead of %d; %s", count(rec.fields, "field"), s.layout.fields, advice)
	err.Column = min(rec.fields, s.layout.fields) + 1
	return s.named(s.confine(err, rec))
}

// named adds the name of the column to an error, if there is one.
func (s *Scanner) named(err *Error) error {
	if err == nil {
		return nil
	}
	if err.Column > 0 && err.Column <= len(s.layout.Names) {
		err.Name = s.layout.Names[err.Column-1]
	}
	return err
}

// Line returns the line on which a cell of the page starts. It is slow, and meant for messages.
func (s *Scanner) Line(row, column int) int64 {
	rec := s.rows[row].record()
	start, _ := s.bounds(&rec, column)
	return s.block.lineAt(start)
}

func (r row) record() record { return record{start: int(r.start), first: int(r.first)} }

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
	if anyQuoted && s.block.escaped {
		s.unescape(column, dst)
	}
	if anyEmpty {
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
