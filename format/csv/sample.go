package csv

import (
	"bytes"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

const (
	// sampleBytes is how much text Open reads, unless the first rows are very long.
	sampleBytes = 64 << 10
	// sampleRows is how many rows the layout is judged by.
	sampleRows = 100
	// leastSampleLines makes the sample of a very wide file grow.
	leastSampleLines = 16
)

// These would otherwise be most of the cost of loading a small file.
var (
	spareSampleBlocks memory.Pool[Block]
	spareSampleTools  memory.Pool[struct {
		indexer indexer
		checker checker
	}]
)

func spareSample(b *Block) {
	if cap(b.text) <= vector.BatchBytes {
		spareSampleBlocks.Put(b)
	}
}

// sampleRow is a record that is not blank, near the start or the end of a file.
type sampleRow struct {
	tight       bool // some unquoted field follows its separator with no space
	cells       [][]byte
	looks       []Look // of the cells, as far as they have been asked for, plus one
	start, next int    // where it starts, and where the record after it does
	afterBlank  bool   // a blank record precedes it
	spaced      bool   // a space follows each separator
	err         *Error
}

// parseSample reads the first rows of a block in a dialect. If the block ends
// the file, an unfinished record is a row with an error and no cells.
func parseSample(b *Block, dialect Dialect, final bool) (rows []sampleRow) {
	overlong := b.overlong
	tools := spareSampleTools.Get()
	defer spareSampleTools.Put(tools)
	x, c := &tools.indexer, &tools.checker
	x.start(b, dialect)
	x.finish()
	b.overlong = overlong
	c.reset(b, dialect)
	afterBlank := false
	for rec := (record{}); len(rows) < sampleRows; c.forget() {
		if !c.next(&rec) {
			if final && c.start < len(b.text) {
				rows = append(rows, sampleRow{start: c.start, next: len(b.text), err: c.checkRest()})
			}
			break
		}
		if rec.fields <= maxFields && c.isBlank(b.text[rec.start:rec.end], false) {
			afterBlank = true
			continue
		}
		row := sampleRow{start: rec.start, next: c.start, afterBlank: afterBlank, err: c.check(&rec)}
		if rec.fields <= maxFields {
			row.readCells(&c.records, &rec)
		}
		rows, afterBlank = append(rows, row), false
	}
	return rows
}

func (row *sampleRow) readCells(r *records, rec *record) {
	row.cells, row.looks = make([][]byte, rec.fields), make([]Look, rec.fields)
	for field := range row.cells {
		row.cells[field] = r.value(rec, field)
		if start, end := r.bounds(rec, field); field > 0 && start < end {
			// A writer may leave the space out before a quote, where strict readers would trip over it.
			first := r.block.text[start]
			row.spaced, row.tight = row.spaced || first == ' ', row.tight || first != ' ' && first != r.Quote
		}
	}
	row.spaced = row.spaced && !row.tight
}

func (row sampleRow) look(column int) Look {
	if row.looks[column] == 0 {
		row.looks[column] = lookOf(row.cells[column]) + 1
	}
	return row.looks[column] - 1
}

func isFilled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

// filled counts the cells that hold something.
func (row sampleRow) filled() (n int) {
	for _, cell := range row.cells {
		if isFilled(cell) {
			n++
		}
	}
	return n
}

func (row sampleRow) firstFilled() int { return slices.IndexFunc(row.cells, isFilled) }

// width counts the cells up to the last that holds something.
func (row sampleRow) width() int {
	n := len(row.cells)
	for n > 0 && !isFilled(row.cells[n-1]) {
		n--
	}
	return n
}

// fits reports whether the row has so many fields, give or take a trailing separator.
func (row sampleRow) fits(fields int) bool {
	n := len(row.cells)
	return n == fields || n == fields+1 && row.width() < n
}

// sample is the text at the start of a file.
type sample struct {
	block  *Block
	final  bool // there is no more to read, or a row is past the limit
	length int  // without a line end that was added
}

func (s *sample) parse(dialect Dialect) []sampleRow {
	return parseSample(s.block, dialect, s.final)
}

// grow reads more of the file, at least doubling the sample.
func (s *sample) grow(text *stream, longRows func() error) error {
	b := s.block
	if len(b.text) >= vector.BatchBytes && longRows != nil {
		if err := longRows(); err != nil {
			return err
		}
	}
	size := min(max(sampleBytes, 2*len(b.text)), MaxBlockBytes())
	atEnd, err := text.readInto(b, size-len(b.text))
	s.length = len(b.text)
	if atEnd {
		b.endLine()
	}
	b.overlong = !atEnd && size == MaxBlockBytes()
	s.final = atEnd || b.overlong
	return err
}

// skipLines drops whole lines from the start of a stream, however many and however long.
func skipLines(text *stream, n int) error {
	var b Block
	for afterCR := false; n > 0 || afterCR; {
		b.text = b.text[:0]
		atEnd, err := text.readInto(&b, sampleBytes)
		if err != nil {
			return err
		}
		for i, c := range b.text {
			if completesCRLF := afterCR && c == '\n'; n == 0 && !completesCRLF {
				text.unread(b.text[i:])
				return nil
			} else if c == '\r' || c == '\n' && !completesCRLF {
				n--
			}
			afterCR = c == '\r'
		}
		if atEnd {
			break
		}
	}
	return nil
}
