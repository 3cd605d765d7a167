package loader

import (
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader/infer"
)

// faults counts bad records.
type faults struct{ dropped, forced int64 }

func (f faults) total() int64 { return f.dropped + f.forced }

// sievedReader hands out blocks without their bad records.
type sievedReader struct {
	reader
	load *load
}

func (r sievedReader) next(spare block) (block, bool, error) {
	s := reuse[sievedBlock](spare)
	b, last, err := r.reader.next(s.block)
	return s.over(b, r.load), last, err
}

func (r sievedReader) replay() (rereader, error) {
	replay, err := r.reader.replay()
	return func(spare block, at csv.Extent) (block, error) {
		s := reuse[sievedBlock](spare)
		b, err := replay(s.block, at)
		return s.over(b, r.load), err
	}, err
}

// sievedBlock fills its pages from the good rows of another block. A page that
// has no bad record is passed on as it is.
type sievedBlock struct {
	block
	load *load
	// report, if set, is told of each bad record, in order, while the block below is still at it.
	report func(badRecord) error

	faults  faults
	seen    int  // well-formed rows of the block below
	copied  bool // the page is in columns
	columns []vector.Vector
	strings []bool // for each column, see stringMarker
	origins []int  // for each copied row, its number among those seen

	work     job
	keyWork  []job     // for each column of the key
	verdicts []verdict // for each row of the page below
	badCells [][]int   // for each column, its bad rows
	kept     []int
}

// verdict says whether a row has a bad cell, and which decides its fate.
type verdict struct {
	bad, dropped bool
	column       int // or wholeRow
	// One of these explains it.
	reading *infer.Reading
	cause   string
}

const wholeRow = -1

// flag makes a cell the row's fault, unless an earlier one is as grave.
func (v *verdict) flag(cell verdict) {
	if cell.bad = true; !v.bad || cell.dropped && !v.dropped {
		*v = cell
	}
}

// flaw is a cell that holds null, because no type can hold what the file has.
type flaw struct {
	row         int
	cause, text string
}

// flawed is a block of a format that can have such cells.
type flawed interface {
	// flaws lists those of a column of the page, by row.
	flaws(column int) []flaw
}

func flawsOf(b block, column int) []flaw {
	if f, is := b.(flawed); is {
		return f.flaws(column)
	}
	return nil
}

// badRecord is a malformed record, or else a row of the page below.
type badRecord struct {
	malformed *csv.Error
	row       int
	verdict
}

func (s *sievedBlock) over(b block, l *load) block {
	if b == nil {
		return nil
	}
	s.block, s.work.block, s.load, s.report = b, b, l, nil
	s.columns, s.badCells = vector.Resize(s.columns, len(l.columns)), vector.Resize(s.badCells, len(l.columns))
	return s
}

func faultsOf(b block) faults {
	if s, is := b.(*sievedBlock); is {
		return s.faults
	}
	return faults{}
}

func (s *sievedBlock) rewind() {
	s.block.rewind()
	s.faults, s.seen = faults{}, 0
	s.strings = vector.Zeroed(s.strings, len(s.columns))
}

func (s *sievedBlock) nextPage(maxRows int) (int, error) {
	s.copied, s.origins = false, s.origins[:0]
	for len(s.origins) < maxRows {
		wanted := maxRows - len(s.origins)
		rows, err := s.block.nextPage(wanted)
		malformed := csv.BadRecord(err)
		clean := s.judge(rows)
		clean = s.judgeKeys(rows) && clean
		if s.noteStrings(); clean && malformed == nil && !s.copied {
			s.seen += rows
			return rows, err
		}
		if err := s.sift(rows, malformed); err != nil {
			return 0, err
		}
		if malformed == nil && (err != nil || rows < wanted) {
			return len(s.origins), err
		}
	}
	return maxRows, nil
}

// judge finds the bad cells of the page below, and reports whether there are none.
func (s *sievedBlock) judge(rows int) (clean bool) {
	l, w := s.load, &s.work
	s.verdicts, clean = vector.Zeroed(s.verdicts, rows), true
	for column := 0; column < len(l.columns) && rows > 0; column++ {
		bad := s.badCells[column][:0]
		drops := l.Options.BadRecords != Force || l.columns[column].NotNull
		for _, cell := range flawsOf(s.block, column) {
			s.verdicts[cell.row].flag(verdict{column: column, dropped: drops, cause: cell.cause})
			bad = append(bad, cell.row)
		}
		for i := 0; i < len(l.sieves) && !l.direct[column]; i++ {
			l.readCells(w, column)
			reading := &l.sieves[i][column]
			w.bad = reading.Convert(&w.values, &w.cells, w.bad[:0])
			for _, row := range w.bad {
				s.verdicts[row].flag(verdict{column: column, dropped: drops, reading: reading})
			}
			bad = append(bad, w.bad...)
		}
		slices.Sort(bad)
		s.badCells[column], clean = bad, clean && len(bad) == 0
	}
	return clean
}

// sift copies the rows that stay, and accounts for the others and for any malformed record after them.
func (s *sievedBlock) sift(rows int, malformed *csv.Error) error {
	s.kept = s.kept[:0]
	for row, v := range s.verdicts {
		if v.bad {
			if err := s.account(badRecord{row: row, verdict: v}); err != nil {
				return err
			}
		}
		if !v.dropped {
			s.kept = append(s.kept, row)
		}
	}
	for column := 0; column < len(s.columns) && len(s.kept) > 0 && s.report == nil; column++ {
		s.copyKept(column)
	}
	for _, row := range s.kept {
		s.origins = append(s.origins, s.seen+row)
	}
	s.copied, s.seen = true, s.seen+rows
	if malformed == nil {
		return nil
	}
	return s.account(badRecord{malformed: malformed, verdict: verdict{dropped: true}})
}

func (s *sievedBlock) account(bad badRecord) error {
	if bad.dropped {
		s.faults.dropped++
	} else {
		s.faults.forced++
	}
	if s.report == nil {
		return nil
	}
	return s.report(bad)
}

func (s *sievedBlock) copyKept(column int) {
	from, to := &s.work.values, &s.columns[column]
	s.block.column(column, from)
	if len(s.origins) == 0 {
		to.Reset(from.Type, 0)
	}
	for _, row := range s.kept {
		switch _, bad := slices.BinarySearch(s.badCells[column], row); {
		case bad || from.IsNull(row):
			to.Append(types.NullValue)
		case from.Type.IsText():
			to.Append(types.Value{})
			to.SetBytes(to.Len()-1, from.Bytes(row))
		default:
			to.Append(from.Value(row))
		}
	}
}

func (s *sievedBlock) column(column int, dst *vector.Vector) {
	if !s.copied {
		s.block.column(column, dst)
		return
	}
	dst.Copy(&s.columns[column])
}

// line reads the block below again if it has moved on, so the next call must be rewind.
func (s *sievedBlock) line(row, column int) int64 {
	if !s.copied {
		return s.block.line(row, column)
	}
	s.block.rewind()
	for row = s.origins[row]; ; {
		rows, err := s.block.nextPage(format.PageRows)
		if row < rows {
			return s.block.line(row, column)
		}
		if row -= rows; rows == 0 && csv.BadRecord(err) == nil {
			return s.extent().Line
		}
	}
}

// explain says where a bad record is, and why it is bad.
func (s *sievedBlock) explain(bad badRecord) error {
	switch {
	case bad.malformed != nil:
		return bad.malformed
	case bad.column == wholeRow:
		return &csv.Error{Kind: fault.BadData, Line: s.block.line(bad.row, 0), Cause: bad.cause}
	case bad.reading == nil:
		return s.load.cellError(s.block.line(bad.row, bad.column), bad.column, bad.cause)
	}
	s.load.readCells(&s.work, bad.column)
	return s.load.cellError(s.block.line(bad.row, bad.column), bad.column, bad.reading.Explain(s.work.cells.Bytes(bad.row)))
}

// cellMarker is a stringMarker that can answer for one cell of the page.
type cellMarker interface{ isString(row, column int) bool }

func (b *jsonBlock) isString(row, column int) bool { return b.scanner.IsString(row, column) }

func (s *sievedBlock) hasStrings(column int) bool { return s.strings[column] }

// noteStrings looks for strings in the page below. Those of bad rows and cells must not make a column text.
func (s *sievedBlock) noteStrings() {
	cells, knowsCells := s.block.(cellMarker)
	for column := range s.strings {
		if s.strings[column] || !hasStrings(s.block, column) {
			continue
		}
		for row := 0; row < len(s.verdicts) && !s.strings[column]; row++ {
			_, bad := slices.BinarySearch(s.badCells[column], row)
			s.strings[column] = !bad && !s.verdicts[row].dropped && (!knowsCells || cells.isString(row, column))
		}
	}
}
