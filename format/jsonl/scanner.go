package jsonl

import (
	"bytes"
	"math"
	"slices"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// Scanner reads the rows of a block, a page at a time. The zero value is ready for Reset.
type Scanner struct {
	Skipped csv.Skipped

	parser
	block     *Block
	line      int64 // of the next line
	lineStart int   // of the last line that the parser took
	valid     int   // the start of the next line with invalid text, or the end of the block

	template template
	page     page
	sparse   sparsePage // in place of the spans of page, if most would be null
	rows     int
	lines    []int64 // of each row
	taken    []bool  // for each column, whether the parser's line has it; all false between lines
}

// page holds the values of some rows. A null has the zero span, which no value can have.
type page struct {
	spans   []vector.Span // column after column
	strings []bool        // for each column, whether it has held a string in this block
	starts  []uint32      // of each row
	stride  int           // from a column's spans to the next's
}

// PageBytes is the memory that a scanner needs beside its block.
func PageBytes(rows, columns, blockBytes int) int {
	return min(8*rows*columns, mostDenseBytes(blockBytes))
}

func mostDenseBytes(blockBytes int) int { return blockBytes + 1<<20 }

// Reset starts on a block.
func (s *Scanner) Reset(b *Block) {
	s.block, s.data, s.at, s.line, s.Skipped = b, b.data, 0, b.Line, csv.Skipped{}
	s.page.strings = vector.Zeroed(s.page.strings, len(b.keys.names))
	s.template.forget()
	s.findInvalid()
}

func (s *Scanner) findInvalid() {
	b := s.block
	if s.valid = b.Length; !b.suspect || s.at >= b.Length {
		return
	}
	if at := csv.FirstInvalid(s.data[s.at:b.Length]); at != math.MaxInt {
		s.valid = bytes.LastIndexByte(s.data[:s.at+at], '\n') + 1
	}
}

// NextPage moves on to the next maxRows rows and returns their number, which is
// smaller only at the end of the block. At a bad line it returns the rows
// before it together with the error, and can be called again.
func (s *Scanner) NextPage(maxRows int) (rows int, err error) {
	s.startPage(min(maxRows, s.block.lines+1))
	for s.rows < len(s.lines) && s.at < s.block.Length && err == nil {
		if s.matchLines(); s.rows < len(s.lines) && s.at < s.block.Length {
			err = s.parseLine()
		}
	}
	s.data = append(s.data, lineEnds...)
	s.block.data = s.data // it may have grown
	return s.rows, err
}

func (s *Scanner) startPage(rows int) {
	const cacheLine = 8 // of spans; it keeps the columns out of each other's cache sets
	columns, p := len(s.block.keys.names), &s.page
	p.strings = append(p.strings, make([]bool, columns-len(p.strings))...) // keys grow while the file is opened
	p.stride = rows + cacheLine
	if s.sparse.reset(8*rows*columns > mostDenseBytes(s.block.Length), columns); !s.sparse.used {
		p.spans = vector.Zeroed(p.spans, columns*p.stride)
	}
	p.starts, s.lines = vector.Resize(p.starts, rows), vector.Resize(s.lines, rows)
	s.taken, s.rows, s.data = vector.Zeroed(s.taken, columns), 0, s.data[:s.block.Length+padding]
}

// matchLines takes as many lines as fit the template.
func (s *Scanner) matchLines() {
	if s.sparse.used || !s.template.worthTrying() || s.at >= s.valid {
		return
	}
	first := s.rows
	s.rows, s.at = match(&s.page, s.template.steps, s.data, first, s.at, s.valid)
	for row := first; row < s.rows; row++ {
		s.lines[row] = s.line
		s.line++
	}
	s.template.tried(s.rows > first)
	for i := 0; s.rows < len(s.lines) && i < len(s.template.steps); i++ {
		if column := s.template.steps[i].column; column != noValue {
			s.page.spans[int(column)*s.page.stride+s.rows] = vector.Span{} // from the line that did not fit
		}
	}
}

// parseLine takes one line of any kind, and moves past it even if it is bad.
func (s *Scanner) parseLine() error {
	line, start := s.line, s.at
	end := start + bytes.IndexByte(s.data[start:], '\n') + 1
	blank, problem := s.object()
	s.at, s.lineStart = end, start
	s.line++
	switch {
	case s.block.overlong && problem == isArray:
		return s.explain(problem, line, start)
	case s.block.overlong:
		return tooLarge(line, "the line is longer than %v; put each object on a line of its own", limits.Row)
	case start == s.valid:
		s.findInvalid()
		return s.skippable(csv.InvalidText(line))
	case problem == isArray && s.block.Offset+int64(start) == 0:
		return s.explain(problem, line, start) // it is the file that is wrong
	case problem != none:
		return s.skippable(s.explain(problem, line, start))
	case blank:
		s.Skipped.Blank++
		return nil
	}
	if err := s.findColumns(line); err != nil {
		return err
	}
	for _, m := range s.members {
		if s.sparse.used {
			s.sparse.add(m.column, s.rows, m.value)
		} else {
			s.page.spans[m.column*s.page.stride+s.rows] = m.value
		}
		s.page.strings[m.column] = s.page.strings[m.column] || m.isString
	}
	s.page.starts[s.rows], s.lines[s.rows] = uint32(start), line
	s.rows++
	if !s.sparse.used {
		s.template.offer(s.data, start, end, s.members)
	}
	return nil
}

func (s *Scanner) findColumns(line int64) (err error) {
	done, column := 0, -1
	var found bool
	for ; done < len(s.members); done++ {
		m := &s.members[done]
		if column, found = s.block.keys.find(s.data[m.key.Start:m.key.End], column+1); !found {
			err = ErrNewKey
			break
		}
		if s.taken[column] {
			err = s.skippable(badLine(line, "the key %.80q appears twice; keep one of its values", s.block.keys.names[column]))
			break
		}
		m.column, s.taken[column] = column, true
	}
	for _, m := range s.members[:done] {
		s.taken[m.column] = false
	}
	return err
}

// Column makes dst hold one column of the page as text: a string's content, or the
// JSON of any other value. The text is valid until the next page, and has padding after it.
func (s *Scanner) Column(column int, dst *vector.Vector) {
	dst.Reset(types.Of(types.String), s.rows)
	if dst.Data = s.data; s.sparse.used {
		s.sparse.fill(column, dst)
		return
	}
	copy(dst.Spans, s.page.spans[column*s.page.stride:])
	if slices.Contains(dst.Spans, vector.Span{}) {
		dst.Nulls = vector.Resize(dst.Nulls, s.rows)
		for i, span := range dst.Spans {
			dst.Nulls[i] = span.End == 0
		}
	}
}

// HasStrings reports whether a column has held a JSON string since Reset.
func (s *Scanner) HasStrings(column int) bool { return s.page.strings[column] }

// Line returns the line of a row of the page.
func (s *Scanner) Line(row int) int64 { return s.lines[row] }

// Span locates a row of the page, with its line end.
func (s *Scanner) Span(row int) csv.Span { return s.spanFrom(int(s.page.starts[row])) }

// skippable marks an error as being only about the line that the parser took last.
func (s *Scanner) skippable(err *csv.Error) error {
	err.Record = s.spanFrom(s.lineStart)
	return err
}

func (s *Scanner) spanFrom(start int) csv.Span {
	offset := s.block.Offset + int64(start)
	return csv.Span{Start: offset, End: offset + int64(len(s.lineFrom(start)))}
}

func (s *Scanner) lineFrom(start int) []byte {
	return s.data[start:min(start+bytes.IndexByte(s.data[start:], '\n')+1, s.block.Length)]
}

// IsString reports whether a cell of the page is a JSON string: it follows a quote, or has been unescaped.
func (s *Scanner) IsString(row, column int) bool {
	var value vector.Span
	if s.sparse.used {
		value = s.sparse.at(column, row)
	} else {
		value = s.page.spans[column*s.page.stride+row]
	}
	return value.End > 0 && (int(value.Start) >= s.block.Length || s.data[value.Start-1] == '"')
}
