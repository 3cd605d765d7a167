package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/internal/limits"
)

type noteFunc func(format string, args ...any)

// settle turns the best reading into a layout, and returns where in the sample the rows start.
func (s *sniffer) settle(r *reading, note noteFunc) (*Layout, int, error) {
	layout := &Layout{Dialect: r.Dialect, headers: newRepeatedHeaders()}
	layout.mayBeDump = !s.options.Escape.Given && (r.Escape == 0 || r.Dump) && mayBeDump(r.Separator)
	if len(r.rows) == 0 {
		if s.block.overlong {
			return nil, 0, badLine(s.block.Line, "the file starts with more blank rows than can be searched for a header; remove them").tooLarge()
		}
		return layout, s.length, nil
	}
	if err := s.checkStart(r); err != nil {
		return nil, 0, err
	}
	table := r.rows[r.first:]
	layout.Line = s.lineOf(table[0])
	s.noteDialect(r, note)
	headerRows, err := s.countHeaderRows(table, note)
	if err != nil {
		return nil, 0, err
	}
	layout.HasHeader = headerRows > 0
	s.setColumns(layout, table[0], table[headerRows:])
	s.head, s.headerRows = s.describe(layout, table[headerRows:]), headerRows
	if err := checkNames(layout); err != nil {
		return nil, 0, err
	}
	if headerRows > 0 && !s.options.HeaderRows.Given && layout.fields > table[0].width() {
		if name := s.shiftedName(table[0], table[headerRows:]); name != nil {
			return nil, 0, badLine(layout.Line, "the header has fewer names than the rows have fields, and %s seems to belong to the next column; "+
				"put the missing separator in the header, or set header to true if none is missing", quote(name))
		}
	}
	if layout.fields > len(layout.Names) || len(table[0].cells) > len(layout.Names) {
		note("ignored a trailing separator")
	}
	if headerRows == 0 {
		if len(layout.Names) == 1 && r.first == 0 {
			return layout, 0, nil // a "" above the first value is a row
		}
		return layout, table[0].start, nil
	}
	s.watchForRepeats(layout, table[:headerRows], table[headerRows:], note)
	return layout, table[headerRows-1].next, nil
}

// checkStart refuses a fault at or above the top of the table.
func (s *sniffer) checkStart(r *reading) error {
	for _, row := range r.rows[:r.first+1] {
		if row.err != nil && (row.start == r.top().start || bytes.ContainsAny(s.block.text[row.start:row.next-2], "\r\n") ||
			FirstInvalid(s.block.text[row.start:row.next]) < row.next) {
			return row.err
		}
	}
	if r.doubt != nil {
		return r.doubt
	}
	return nil
}

func (s *sniffer) noteDialect(r *reading, note noteFunc) {
	if r.Separator != ',' && !s.options.Delimiter.Given && r.fields() > 1 {
		note("the separator is %s", separatorNames[r.Separator])
	}
	if r.Spaced {
		note("dropped the space after each separator")
	}
	if r.Dump && !s.options.Escape.Given {
		note("decoded the backslashes of a database's dump")
	} else if r.Escape != 0 && !s.options.Escape.Given {
		note("a backslash escapes quotes")
	}
	if r.first > 0 {
		note("skipped %s above the header on line %d", count(r.first, "row"), s.lineOf(r.top()))
	}
}

// countHeaderRows returns how many rows at the top of the table are not data.
func (s *sniffer) countHeaderRows(table []sampleRow, note noteFunc) (int, error) {
	given := s.options.HeaderRows
	if given.Given && given.Value != 1 {
		rows := min(given.Value, len(table))
		if rows == sampleRows {
			return 0, badLine(s.lineOf(table[0]), "a header cannot have %d rows; set header to less than %d", given.Value, sampleRows).tooLarge()
		}
		for _, row := range table[:rows] {
			if row.err != nil {
				return 0, row.err
			}
		}
		if rows > 1 {
			note("skipped %s under the header, from %s", count(rows-1, "row"), quote(trim(s.block.text[table[1].start:table[1].next])))
		}
		return rows, nil
	}
	if !given.Given {
		if isHeader, err := s.isHeader(table, note); !isHeader {
			return 0, err
		}
	}
	if !given.Given && len(table) > 2 && isUnderline(table[1]) && !slices.ContainsFunc(table[2:], isUnderline) {
		note("skipped the dashes under the header on line %d", s.lineOf(table[1]))
		return 2, nil
	}
	if len(table) < 3 || table[1].err != nil || !fitsUnder(table[0], table[1]) || sameCells(table[0], table[1]) {
		return 1, nil
	}
	switch kind, line := s.judgeSecondRow(table[1], table[2:]), s.lineOf(table[1]); {
	case kind == dataRow:
	case kind == oddRow || given.Given:
		note("loaded line %d as data, though it has words where later rows have values", line)
	case kind == unitsRow:
		note("skipped the units on line %d", line)
		return 2, nil
	default:
		return 0, badLine(line, "the row may hold units or a second header; set header to 2 to leave it out, or to 1 to load it, "+
			"or skip_rows to %d if it holds the names", line-1)
	}
	return 1, nil
}

// isUnderline spots the rule that SQL clients draw, and a row of units in which no column has one.
// In a lone column, a single dash is a null.
func isUnderline(row sampleRow) bool {
	return row.err == nil && row.filled() > 0 && (len(row.cells) > 1 || bytes.Contains(row.cells[0], []byte("--"))) &&
		!slices.ContainsFunc(row.cells, func(cell []byte) bool {
			return len(bytes.Trim(cell, "-+: ")) > 0 || isFilled(cell) && !bytes.Contains(cell, []byte("-"))
		})
}

// isHeader judges the top row. Words above words are a header unless something says otherwise.
func (s *sniffer) isHeader(table []sampleRow, note noteFunc) (bool, error) {
	top, below := table[0], table[1:]
	if s.namesTable(top) {
		return true, nil
	}
	v := s.vote(top, below)
	switch {
	case v.header == 0 && v.data > 0 && !s.mayBePivot(top), v.long > 0 && v.data >= v.header:
		note("line %d is data, so there is no header", s.lineOf(top))
		return false, nil
	case v.header == 0 && isRecordOfFixedWidths(top, below):
		return false, badLine(s.lineOf(top), "the row looks like those below it, and has no separator; "+
			"set header to false to load each line as one value, or to true if it is a header")
	case v.header > 0 && v.header >= v.data+v.fractions:
		return true, nil
	case v.data == 0 && v.unsure == 0 && !recursBelow(top, below) && !bytes.Contains(s.block.text[top.start:top.next], []byte(dumpNull)):
		return true, nil
	}
	return false, badLine(s.lineOf(top), "the row could be a header or data; set header to true or false")
}

// mayBePivot reports whether a row has the empty corner and the rising labels of a cross table.
func (s *sniffer) mayBePivot(row sampleRow) bool {
	if len(row.cells) < 3 || isFilled(row.cells[0]) {
		return false
	}
	var labels []int
	for _, cell := range row.cells[1:] {
		label, err := strconv.Atoi(string(trim(cell)))
		if err != nil {
			return false
		}
		labels = append(labels, label)
	}
	return isMonotonic(labels) && labels[0] < labels[1]
}

type rowKind uint8

const (
	dataRow     rowKind = iota
	oddRow              // data, most likely
	doubtfulRow         // as likely a header as data
	unitsRow
)

// judgeSecondRow looks at what the row under the header has in the columns that hold values further down.
func (s *sniffer) judgeSecondRow(row sampleRow, below []sampleRow) rowKind {
	if slices.ContainsFunc(row.cells, func(cell []byte) bool { return lookOf(cell) > Word }) {
		return dataRow
	}
	var units, words, nulls int
	bracketed := false
	for column, cell := range row.cells {
		if lookOf(cell) == Empty {
			nulls++
			continue
		}
		if p := s.profile(below, column); !p.typed() || p.looks[Word] > 0 && recursIn(below, column, cell) {
			continue
		}
		if cell = trim(cell); isUnit(cell) {
			units++
			bracketed = bracketed || bytes.ContainsAny(cell[:1], "[(")
		} else {
			words++
		}
	}
	switch {
	case units > words && (units > 1 || bracketed || nulls > 0 && units+nulls == len(row.cells)):
		return unitsRow
	case units > 0 || words > 1:
		return doubtfulRow
	case words > 0:
		return oddRow
	}
	return dataRow
}

// recursIn reports whether a word is one of a column's values: it comes again in a row that holds data.
func recursIn(rows []sampleRow, column int, word []byte) bool {
	return slices.ContainsFunc(rows, func(row sampleRow) bool {
		return column < len(row.cells) && bytes.Equal(row.cells[column], word) &&
			slices.ContainsFunc(row.cells, func(cell []byte) bool { return len(cell) > 0 && cell[0] >= '0' && cell[0] <= '9' })
	})
}

// setColumns names the columns. Fields at the end that have no name and no values are trailing separators.
func (s *sniffer) setColumns(layout *Layout, top sampleRow, data []sampleRow) {
	fields, columns := len(top.cells), max(top.width(), 1)
	layout.fields = fields
	if layout.HasHeader && len(data) > 0 && fitsUnder(top, data[0]) && 2*countWithFields(data, len(data[0].cells)) > len(data) {
		layout.fields = len(data[0].cells)
	}
	for _, row := range data {
		if len(row.cells) == layout.fields {
			columns = max(columns, min(row.width(), fields))
		}
	}
	switch {
	case s.hints.KeepUnnamed:
		columns = min(fields, layout.fields)
	case !layout.HasHeader && (fields == len(s.hints.Columns) || fields-1 == len(s.hints.Columns) && columns < fields):
		columns = len(s.hints.Columns)
	case !layout.HasHeader:
		columns = max(columns, fields-1)
	}
	layout.unnamedFields = columns < min(fields, layout.fields)
	layout.Names = make([]string, columns)
	for i := 0; i < columns && layout.HasHeader; i++ {
		layout.Names[i] = string(trim(top.cells[i]))
	}
}

func countWithFields(rows []sampleRow, fields int) (n int) {
	for _, row := range rows {
		if len(row.cells) == fields {
			n++
		}
	}
	return n
}

const recordSeparator = "\x1e"

func checkNames(layout *Layout) error {
	if len(layout.Names) > limits.Columns {
		return tooManyColumns(layout.Line)
	}
	for i, name := range layout.Names {
		if strings.Contains(name, recordSeparator) {
			return badLine(layout.Line, "the rows are parted by the control character 0x1E; replace it with line ends")
		}
		if len(name) > limits.NameBytes {
			err := badLine(layout.Line, "the name is longer than the limit of %d bytes; shorten it, or set header or delimiter", limits.NameBytes)
			err.Column = i + 1
			return err.tooLarge()
		}
	}
	return nil
}

// watchForRepeats has later copies of the header skipped. In a lone column of
// text, a value may well equal the column's name, so there it stays.
func (s *sniffer) watchForRepeats(layout *Layout, header, data []sampleRow, note noteFunc) {
	columns := len(layout.Names)
	if columns == 1 {
		others := slices.DeleteFunc(slices.Clone(data), func(row sampleRow) bool { return sameCells(row, header[0]) })
		if p := s.profile(others, 0); p.values == 0 || p.looks[Word] > 0 {
			if len(others) < len(data) {
				note("loaded as data a row that equals the header")
			}
			return
		}
	} else if s.vote(header[0], nil).data > 0 && s.vote(header[0], data).header == 0 {
		return // the names are numbers, as the data is
	}
	for _, row := range header {
		if len(row.cells) >= columns {
			layout.headers.add(row.cells[:columns])
		}
	}
}
