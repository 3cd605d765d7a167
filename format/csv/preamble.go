package csv

import (
	"bytes"
	"slices"
)

// reading is the sample as one dialect splits it.
type reading struct {
	Dialect
	rows  []sampleRow
	first int    // the header, or the first row of data; the rows before it are titles
	known int    // how many of that row's cells name a column of the table
	doubt *Error // why the rows above the table can be neither skipped nor loaded
}

func (r *reading) top() sampleRow {
	if len(r.rows) == 0 {
		return sampleRow{}
	}
	return r.rows[r.first]
}

func (r *reading) fields() int { return len(r.top().cells) }

// fitsUnder reports whether a row has as many fields as a header. Either may have a trailing separator.
func fitsUnder(header, row sampleRow) bool {
	return row.fits(len(header.cells)) || header.fits(len(row.cells))
}

// fitting is the share of the rows below the top one that are as wide.
func (r *reading) fitting() float64 { return shareFitting(r.rows[r.first:]) }

func shareFitting(table []sampleRow) float64 {
	if len(table) < 2 {
		return 1
	}
	n := 0
	for _, row := range table[1:] {
		if fitsUnder(table[0], row) {
			n++
		}
	}
	return float64(n) / float64(len(table)-1)
}

func (r *reading) isTable() bool {
	table := r.rows[r.first:]
	return r.fields() > 1 && r.top().err == nil && r.fitting() >= 0.5 && (len(table) == 1 || fitsUnder(table[0], table[1]))
}

func (r *reading) malformed() bool {
	return slices.ContainsFunc(r.rows, func(row sampleRow) bool { return row.err != nil })
}

// mayBeSpaced spares most files a second parse.
func (r *reading) mayBeSpaced() bool {
	return slices.ContainsFunc(r.rows, func(row sampleRow) bool {
		return len(row.cells) > 1 && bytes.HasPrefix(row.cells[1], []byte{' '})
	})
}

// isSpaced needs the header to agree, since in other rows the spaces could be part of the values.
func (r *reading) isSpaced() bool {
	if !r.top().spaced {
		return false
	}
	balance := 0
	for _, row := range r.rows[r.first+1:] {
		if row.spaced {
			balance++
		} else if row.tight {
			balance--
		}
	}
	return balance >= 0
}

// locate finds where the table starts. Rows are skipped as titles only on
// evidence; otherwise the first row is the top, and any misfit below it is a bad record.
func (s *sniffer) locate(dialect Dialect) *reading {
	r := &reading{Dialect: dialect, rows: withoutLegend(s.parse(dialect))}
	if len(r.rows) == 0 {
		return r
	}
	if !s.options.SkipRows.Given && s.options.HeaderRows != Given(0) {
		s.skipTitles(r)
	}
	r.known = s.knownNames(r.top())
	return r
}

func (s *sniffer) knownNames(row sampleRow) (n int) {
	for _, cell := range row.cells {
		if len(s.columns) > 0 && s.columns[fold(cell)] {
			n++
		}
	}
	return n
}

// namesTable reports whether most of a row's cells are the table's columns, or most of those are there.
func (s *sniffer) namesTable(row sampleRow) bool {
	return 2*s.knownNames(row) > min(row.filled(), len(s.columns))
}

func (s *sniffer) skipTitles(r *reading) {
	rows := r.rows
	if s.namesTable(rows[0]) && (len(rows) == 1 || len(s.columns) == 1 || rows[0].filled() > 1 && s.knownNames(rows[0]) > 1) {
		return
	}
	if r.first = s.countComments(rows); r.first > 0 {
		return
	}
	first := firstFullRow(rows)
	if first < 0 {
		return
	}
	if first+2 < len(rows) && s.groupsColumns(rows[first], rows[first+1], rows[first+2:]) {
		first++
	}
	if first, r.doubt = s.passDetails(rows, first); first == 0 || shareFitting(rows[first:]) < 0.5 {
		return
	}
	titles, top := rows[:first], rows[first]
	votes := s.vote(top, rows[first+1:])
	switch {
	case s.namesTable(top) && s.knownNames(top) > s.knownNames(rows[0]):
	case s.namesTable(rows[0]):
		return
	case votes.data > votes.header:
		if len(rows[0].cells) == 1 && len(rows) > first+1 && shareFitting(rows[first:]) == 1 {
			r.doubt = s.titleDoubt(top)
		}
		return
	case s.holdsTable(titles):
		r.doubt = badLine(s.lineOf(top), "a second table seems to start here; split the file, or set skip_rows to %d to load only that one", s.lineOf(top)-1)
		return
	case top.afterBlank, votes.header > 0 && !slices.ContainsFunc(titles, s.isNearly(top)):
	case len(rows) == first+1 || shareFitting(rows[first:]) < 1:
		return
	case !allTitles(titles, top):
		if rows[0].filled() == 1 {
			r.doubt = s.titleDoubt(top)
		}
		return
	}
	r.first = first
}

// countComments counts the rows that start with # above a row that is plainly a header.
// One such row alone is left to the other rules, as it is often the header itself.
func (s *sniffer) countComments(rows []sampleRow) int {
	n := slices.IndexFunc(rows, func(row sampleRow) bool {
		return len(row.cells) == 0 || !bytes.HasPrefix(row.cells[0], []byte{'#'})
	})
	if n < 2 || len(rows[n].cells) < 2 || shareFitting(rows[n:]) < 1 {
		return 0
	}
	if v := s.vote(rows[n], rows[n+1:]); v.header == 0 || v.data > 0 {
		return 0
	}
	return n
}

// groupsColumns reports whether a row holds merged cells above a header that is complete without them.
func (s *sniffer) groupsColumns(row, header sampleRow, below []sampleRow) bool {
	if len(row.cells) != len(header.cells) || row.filled() > len(row.cells)-2 || s.namesTable(row) {
		return false
	}
	names := map[string]bool{}
	for _, cell := range header.cells {
		if lookOf(cell) != Word || isUnit(cell) || names[fold(cell)] {
			return false
		}
		names[fold(cell)] = true
	}
	return s.vote(header, below).header > 1
}

func (s *sniffer) titleDoubt(top sampleRow) *Error {
	line := s.lineOf(top)
	return badLine(line, "the table could start here, below a title, or at the first line; "+
		"set skip_rows to %d or to 0, and delimiter if the file has one column", line-1)
}

// firstFullRow returns the first row that is as wide as the table and is no title padded to that width, or -1.
func firstFullRow(rows []sampleRow) int {
	weights, fields := map[int]int{}, 0
	for _, row := range rows {
		n := len(row.cells)
		if weights[n] += n; weights[n] >= weights[fields] {
			fields = n
		}
	}
	fits := func(row sampleRow) bool {
		return row.fits(fields) || len(row.cells) == fields-1 && fields > 2 && rows[len(rows)-1].width() < fields
	}
	fullest := 0
	for _, row := range rows {
		if fits(row) {
			fullest = max(fullest, row.width())
		}
	}
	return slices.IndexFunc(rows, func(row sampleRow) bool {
		width := row.width()
		sparse := width < fullest && (width <= 2 || 2*width <= fullest) || fullest > 2 && row.filled() == 1
		return fits(row) && !sparse
	})
}

// passDetails skips export details that happen to be as wide as the table. They
// do not read as a table themselves, and a blank line parts them from a row that is plainly a header.
func (s *sniffer) passDetails(rows []sampleRow, first int) (int, *Error) {
	for next := first + 1; next < len(rows)-1 && rows[next-1].filled() <= 2; next++ {
		header, details := rows[next], rows[first:next]
		if !header.afterBlank {
			continue
		}
		if s.namesTable(details[0]) || s.vote(details[0], details[1:]).header > 0 && len(details) > 2 {
			break
		}
		if s.namesTable(header) {
			return next, nil
		}
		votes := s.vote(header, rows[next+1:])
		if votes.header == 0 || votes.data > 0 || header.filled() < header.width() || s.isNearly(header)(details[0]) {
			continue
		}
		if len(details) > 1 || !s.couldHead(details[0]) {
			return next, nil
		}
		if !rows[next+1].afterBlank { // or else the file is just double-spaced
			return first, s.titleDoubt(header)
		}
		break
	}
	return first, nil
}

// couldHead reports whether a row has only names, and so could be a header with a blank line under it.
func (s *sniffer) couldHead(row sampleRow) bool {
	return !slices.ContainsFunc(row.cells, func(cell []byte) bool {
		return lookOf(cell) != Word || bytes.ContainsAny(cell, ":#") || len(bytes.Fields(cell)) > 2
	})
}

// isNearly returns a test for rows that share most of their cells with a header, as an earlier header would.
func (s *sniffer) isNearly(header sampleRow) func(sampleRow) bool {
	return func(row sampleRow) bool {
		same := 0
		for i, cell := range row.cells[:min(len(row.cells), len(header.cells))] {
			if isFilled(cell) && bytes.EqualFold(trim(cell), trim(header.cells[i])) {
				same++
			}
		}
		return 2*same > header.filled()
	}
}

// holdsTable reports whether rows that would be skipped have a header and data of their own.
// A short list of labelled details does not count.
func (s *sniffer) holdsTable(rows []sampleRow) bool {
	const mostDetails = 30
	for i, row := range rows {
		below := rows[i+1:]
		if len(below) == 0 || shareFitting(rows[i:]) < 1 {
			continue
		}
		labelled := row.width() <= 2 && !slices.ContainsFunc(below, func(row sampleRow) bool {
			return len(row.cells) == 0 || lookOf(row.cells[0]) != Word
		})
		if len(below) > mostDetails && row.width() > 1 || !labelled && s.vote(row, below).header > 0 {
			return true
		}
	}
	return false
}

// allTitles reports whether each row is plainly no header of the table under it.
// Above two columns it takes more: "name" could head a column of "Smith, John".
func allTitles(titles []sampleRow, top sampleRow) bool {
	for _, row := range titles {
		if len(row.cells) == 0 {
			return false
		}
		text := trim(row.cells[max(0, row.firstFilled())])
		marked := bytes.ContainsAny(text, ":#0123456789")
		prose := marked || bytes.ContainsRune(text, ' ') && !top.spaced
		switch {
		case row.filled() == 1 && (prose || top.width() > 2 && len(row.cells) == 1):
		case row.filled() == 2 && len(titles) > 1 && top.width() > 2, bytes.HasPrefix(text, []byte{'#'}) && len(titles) > 1:
		default:
			return false
		}
	}
	return true
}
