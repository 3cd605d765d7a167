package csv

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"example.com/tablefs/format/vector"
)

// separators are those that are recognised, the least likely to occur in text first.
const separators = "\x01\x1f\t;|,"

var separatorNames = map[byte]string{'\t': "tab", ';': "semicolon", '|': "pipe", ',': "comma", 0x01: "0x01", 0x1f: "0x1F"}

// separatorLine is the first line that tells Excel the separator. Excel may have padded it.
var separatorLine = regexp.MustCompile(`^(?i:"?sep=([^\r\n])"?)[,;\t| ]*(?:\r\n|\r|\n|$)`)

// sniffer works out the layout of a file from its sample.
type sniffer struct {
	sample
	options Options
	hints   Hints
	columns map[string]bool // the folded names of hints.Columns

	// What settle found, besides the layout.
	head       [][][]byte
	headerRows int
}

// readLayout sets the layout, and leaves the text at the first row.
func (r *Reader) readLayout() error {
	if r.options.Bare != nil {
		return r.setBareLayout(r.options.Bare)
	}
	s := sniffer{options: r.options, hints: r.hints, columns: map[string]bool{}}
	for _, name := range r.hints.Columns {
		s.columns[fold([]byte(name))] = true
	}
	if err := r.skipFirstLines(&s.options); err != nil {
		return err
	}
	s.block = spareSampleBlocks.Get()
	defer spareSample(s.block)
	s.block.Line, s.block.text = r.line, s.block.text[:0]
	best, err := s.readEnough(r.text, r.hints.LongRows)
	if err != nil {
		return err
	}
	layout, bodyStart, err := s.settle(best, r.note)
	if err != nil {
		return err
	}
	bodyStart = min(bodyStart, s.length)
	r.Layout, r.line, r.head, r.headerRows = layout, s.block.lineAt(bodyStart), s.head, s.headerRows
	r.text.unread(s.block.text[bodyStart:s.length])
	return nil
}

// skipFirstLines passes a sep= line, which it obeys, and the lines that skip_rows covers.
func (r *Reader) skipFirstLines(options *Options) error {
	var head [256]byte
	n, _, err := r.text.read(head[:])
	if err != nil {
		return err
	}
	r.text.unread(head[:n])
	skip := options.SkipRows.Value
	if skip > 0 {
		r.note("skipped %s at the start", count(skip, "line"))
	}
	if match := separatorLine.FindSubmatch(head[:n]); match != nil && canDelimit(match[1][0]) {
		skip = max(skip, 1)
		if !options.Delimiter.Given {
			options.Delimiter = Given(match[1][0])
			r.note("the sep= line gives the separator %q", match[1])
		}
	}
	r.line += int64(skip)
	return skipLines(r.text, skip)
}

// readEnough grows the sample until it has enough rows to judge by.
func (s *sniffer) readEnough(text *stream, longRows func() error) (*reading, error) {
	for {
		if err := s.grow(text, longRows); err != nil {
			return nil, err
		}
		if err := s.checkIsText(); err != nil {
			return nil, err
		}
		if !s.final && len(s.block.text) < 2*vector.BatchBytes && countLines(s.block.text) < leastSampleLines {
			continue
		}
		best, err := s.bestReading()
		if err != nil || s.final || len(best.rows) > max(2, s.options.HeaderRows.Value) || len(best.rows) == sampleRows {
			return best, err
		}
	}
}

// checkIsText refuses a first line with a NUL, which is valid UTF-8 but means a binary file or UTF-16 without its mark.
func (s *sniffer) checkIsText() error {
	if at := bytes.IndexByte(s.block.text, 0); at >= 0 && !bytes.ContainsAny(s.block.text[:at], "\r\n") {
		return badLine(s.block.Line, "the line holds a NUL byte, so this is not UTF-8 text; if it is UTF-16, set encoding to utf-16le or utf-16be")
	}
	return nil
}

// bestReading tries each separator that the sample holds.
func (s *sniffer) bestReading() (*reading, error) {
	usual := cmp.Or(s.options.Delimiter.Value, s.hints.Separator, ',')
	if err := s.options.dialect(usual).check(); err != nil {
		return nil, err
	}
	fallback := s.read(usual)
	// No other separator can show more of the table's names than all of them.
	if s.options.Delimiter.Given || fallback.known > 1 && fallback.known == len(s.columns) && fallback.isTable() && fallback.doubt == nil {
		return fallback, nil
	}
	var tables []*reading
	for _, separator := range []byte(separators) {
		candidate := fallback
		if d := s.options.dialect(separator); separator != usual {
			if separator == d.Quote || separator == d.Escape || bytes.IndexByte(s.block.text, separator) < 0 {
				continue
			}
			candidate = s.read(separator)
		}
		if candidate.fields() > 1 || candidate.doubt != nil {
			tables = append(tables, candidate)
		}
	}
	if len(tables) == 0 || fallback.known > 0 && fallback.fields() == 1 {
		return fallback, nil
	}
	slices.SortStableFunc(tables, s.compare)
	if len(tables) > 1 && s.compare(tables[0], tables[1]) == 0 {
		return nil, badLine(s.lineOf(tables[0].top()), "the separator could be %s or %s; set delimiter",
			separatorNames[tables[0].Separator], separatorNames[tables[1].Separator])
	}
	return tables[0], nil
}

// compare puts the likelier reading first.
func (s *sniffer) compare(a, b *reading) int {
	prefer := func(holds func(*reading) bool) int {
		switch {
		case holds(a) == holds(b):
			return 0
		case holds(a):
			return -1
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(b.known, a.known),
		prefer((*reading).isTable),
		prefer(func(r *reading) bool { return r.doubt == nil }),
		cmp.Compare(a.top().start, b.top().start),
		cmp.Compare(b.fitting(), a.fitting()),
		prefer(func(r *reading) bool { return r.Separator == s.hints.Separator }),
		prefer(func(r *reading) bool { return r.Separator < '\t' || r.Separator == 0x1f }),
		prefer(func(r *reading) bool { return r.Separator == '\t' }),
		prefer(func(r *reading) bool { return !s.leavesSeparators(r, a.Separator, b.Separator) }),
		prefer(func(r *reading) bool { return !r.Spaced }),
		cmp.Compare(b.fields(), a.fields()),
	)
}

// leavesSeparators reports whether a reading has either separator within a cell
// below the header, other than as the decimal comma of a number.
func (s *sniffer) leavesSeparators(r *reading, a, b byte) bool {
	for _, row := range r.rows[r.first+1:] {
		for _, cell := range row.cells {
			if bytes.ContainsAny(cell, string([]byte{a, b})) && lookOf(cell) != Number {
				return true
			}
		}
	}
	return false
}

// read reads the sample with one separator, and works out the rest of the dialect.
func (s *sniffer) read(separator byte) *reading {
	dialect := s.options.dialect(separator)
	if !s.options.Escape.Given && mayBeDump(separator) && isDump(s.block.text, separator) {
		dialect.Escape, dialect.Dump, dialect.Quote = '\\', true, s.options.Quote.Value
	}
	best := s.locate(dialect)
	if separator != ' ' && bytes.Contains(s.block.text, []byte{separator, ' '}) && best.mayBeSpaced() {
		dialect.Spaced = true
		if spaced := s.locate(dialect); spaced.isSpaced() {
			best = spaced
		}
	}
	dialect = best.Dialect
	if !s.options.Escape.Given && !dialect.Dump && separator != '\\' && best.malformed() && bytes.Contains(s.block.text, []byte{'\\', dialect.Quote}) {
		dialect.Escape = '\\'
		if escaped := s.locate(dialect); !escaped.malformed() && escaped.fitting() == 1 {
			best = escaped
		}
	}
	return best
}

func (s *sniffer) lineOf(row sampleRow) int64 { return s.block.lineAt(row.start) }

// expectations pairs the common names of columns with what stands under them.
var expectations = []struct {
	name *regexp.Regexp
	fits func(cell []byte) bool
}{
	{
		regexp.MustCompile(`(?i)(?:^|[ _])(?:qty|quantity|price|amount|cost|total|balance|count|age|score|value|weight|salary|n|betrag|preis|menge)$`),
		func(cell []byte) bool { return lookOf(cell) == Number },
	},
	{regexp.MustCompile(`(?i)(?:^|[ _])(?:date|day|datum|timestamp)$`), func(cell []byte) bool { return lookOf(cell) == Date }},
	{regexp.MustCompile(`(?i)(?:^|[ _])(?:url|link|website)$`), func(cell []byte) bool { return bytes.Contains(cell, []byte("://")) }},
	{regexp.MustCompile(`(?i)(?:^|[ _])e-?mail$`), func(cell []byte) bool { return bytes.Contains(cell, []byte("@")) }},
}

// shiftedName looks for a sign that a header lacks a separator, when the rows' spare field could also be a trailing one.
// That is a name which suits the next column and not its own, or a name with another in quotes stuck to it.
func (s *sniffer) shiftedName(header sampleRow, rows []sampleRow) []byte {
	rows = rows[:min(len(rows), votingRows)]
	anyFits := func(column int, fits func([]byte) bool) bool {
		return slices.ContainsFunc(rows, func(row sampleRow) bool { return column < len(row.cells) && fits(row.cells[column]) })
	}
	for column, name := range header.cells {
		name = trim(name)
		if at := bytes.IndexByte(name, '"'); at > 0 && at < len(name)-1 && isFilled(name[at-1:at]) && isFilled(name[at+1:at+2]) {
			return name
		}
		for _, e := range expectations {
			if column > 0 && e.name.Match(name) && anyFits(column, isFilled) && !anyFits(column, e.fits) && anyFits(column+1, e.fits) {
				return name
			}
		}
	}
	return nil
}
