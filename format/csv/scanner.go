package csv

import (
	"bytes"
	"math"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/csv/totals"
	"example.com/tablefs/format/kernel"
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
	formulas  bool    // some cell may be one
	omitted   []int64 // that are still ahead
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
	s.omitted, s.formulas = b.omitted, b.quoted && bytes.Contains(b.text, []byte(`="`))
}

// nextOmitted returns where the next record starts that the review left out.
func (s *Scanner) nextOmitted() int {
	if len(s.omitted) == 0 {
		return math.MaxInt
	}
	return int(min(s.omitted[0]-s.block.Offset, math.MaxInt32))
}

// NextPage moves on to the next maxRows rows and returns their number, which is
// smaller only at the end of the block. At a bad record it returns the rows
// before it together with the error. If that is a BadRecord, the next call goes on after it.
func (s *Scanner) NextPage(maxRows int) (int, error) {
	s.forget()
	s.rows = s.rows[:0]
	layout := s.layout
	if layout.mayBeDump && s.start == 0 {
		if err := s.checkBackslashes(); err != nil {
			return 0, err
		}
	}
	var rec record
	for len(s.rows) < maxRows {
		if !s.next(&rec) {
			return len(s.rows), s.named(s.checkRest())
		}
		if rec.fields != layout.fields || s.isSuspect(&rec) || s.mayNotBeData(&rec) || rec.start == s.nextOmitted() {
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
	return start == end || layout.fields > len(layout.Names) || s.isOdd(s.block.text[start:end], rec.end-int(s.ends[rec.first]))
}

// isOdd is given a row's first cell, and the length of the rest.
func (s *Scanner) isOdd(first []byte, rest int) bool {
	return s.layout.headers.mayBeName(first) || totals.MayBeLabel(first) || rest == s.layout.fields-1 && s.layout.startsTyped
}

// needsReview reports whether a record may be a summary or a remark. Those at the ends of a file are also found by the Reader.
func (s *Scanner) needsReview(rec *record) bool {
	if s.block.reviewed {
		return false
	}
	first, layout := s.value(rec, 0), s.layout
	if rec.fields == layout.fields && (!layout.startsTyped || rec.end-int(s.ends[rec.first]) > rec.fields-1) {
		return totals.MayBeLabel(first) && totals.IsLabel(first, func() [][]byte { return s.neighbours(rec, first) })
	}
	return cell.Classify(first) == cell.Text
}

// neighbours returns about the first cells of the lines around a record. One that could be any is empty.
func (s *Scanner) neighbours(rec *record, first []byte) (cells [][]byte) {
	text := s.block.text
	above, below := bytes.TrimRight(text[:rec.start], "\r\n"), bytes.TrimLeft(text[rec.end:], "\r\n")
	if s.layout.startsTyped || len(above) == 0 && !bytes.Contains(below, first) {
		return [][]byte{nil}
	}
	for _, line := range [][]byte{above[bytes.LastIndexAny(above, "\r\n")+1:], below} {
		if cell, _, found := bytes.Cut(line, []byte{s.layout.Separator}); found {
			cells = append(cells, bytes.Trim(cell, " "+string(s.Quote)))
		}
	}
	return cells
}

// examine reports whether a record is a row to keep.
func (s *Scanner) examine(rec *record) (keep bool, err error) {
	layout := s.layout
	var fault *Error
	if s.isSuspect(rec) {
		fault = s.check(rec)
	}
	if rec.start == s.nextOmitted() {
		s.omitted = s.omitted[1:]
		return false, nil
	}
	if fault != nil {
		return false, s.named(fault)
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
	if s.needsReview(rec) {
		return false, ErrNeedsReview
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

// Fork lets another goroutine read, through Column, the page that of is on.
// It holds until of moves on. The two share everything but the buffer that Column writes to.
func (s *Scanner) Fork(of *Scanner) {
	s.checker, s.layout, s.rows, s.formulas = of.checker, of.layout, of.rows, of.formulas
}

// Record returns the text of a row of the page, with its line end.
func (s *Scanner) Record(row int) []byte {
	r := s.rows[row]
	return s.block.text[r.start:s.block.after(int(s.ends[int(r.first)+s.layout.fields-1]))]
}
