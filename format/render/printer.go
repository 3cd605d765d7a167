// Package render prints batches of rows as text, and measures that text without
// printing it.
package render

import (
	"math/bits"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

// Version identifies the text that this package prints. Data files store widths
// under it, so it must change whenever the text of any value does.
const Version = 1

const (
	delimiter = ','
	quote     = '"'
	// overrun is how far past a cell its printer may scribble, to copy whole words.
	overrun = 64
	// stripeRows are printed at a time, so that their text stays in the fastest cache.
	stripeRows = 128
)

// Printer prints rows in a style. It serves one goroutine and one schema.
//
// It works a column at a time, to keep each loop tight. Every row of a stripe
// gets a lane wide enough for its longest possible text; each column adds its
// cell to every lane; then the lanes are copied out end to end.
type Printer struct {
	Style Style

	err                 error
	spare, commas       []byte
	opening             []byte // of each row
	frameWidth          int    // bounds what frames add to a row
	columns             []column
	lanes               []byte
	starts, ends, saved [stripeRows]int
}

// column prints the cells of one vector, each followed by the delimiter.
type column struct {
	frame
	spellBuffers
	values  *vector.Vector
	quoting []kernel.Quoting // of each entry of a small dictionary
	bare    bool             // no text needs quotes
	longest int              // bounds a cell, or is 0 if each must be looked at
	table   cellTable
	days    cellTable // of a column of timestamps
	blanks  int       // how many columns from this one on are empty in every row, as most of a sparse table are
	tabled  bool
	short   bool // every value suits printShort
}

// Err returns the reason why a value could not be printed in the style, if one could not, and forgets it.
func (p *Printer) Err() (err error) {
	err, p.err = p.err, nil
	return err
}

// Append appends the rows of a batch. The text is of no use unless Err then returns nil.
func (p *Printer) Append(dst []byte, batch *vector.Batch) []byte {
	if batch.Rows == 0 || p.err != nil {
		return dst
	}
	if len(p.columns) != len(batch.Columns) {
		p.columns = make([]column, len(batch.Columns))
	}
	blanks, mayBeBlank := 0, p.Style.IsCSV() && len(p.columns) > 1
	for i, v := range slices.Backward(batch.Columns) {
		if blanks++; !mayBeBlank || !v.AllNull() {
			blanks = 0
		} else if blanks > len(p.commas) {
			p.commas = append(p.commas, delimiter)
		}
		p.columns[i].blanks = blanks
	}
	for i, v := range batch.Columns {
		if p.columns[i].blanks > 0 {
			p.columns[i].values = nil
			continue
		}
		if p.err = p.columns[i].prepare(&p.Style, i, v); p.err != nil {
			return dst
		}
	}
	if !p.Style.IsCSV() {
		p.frameColumns()
	}
	start := len(dst)
	for first := 0; first < batch.Rows; first += stripeRows {
		dst = p.appendStripe(dst, first, min(stripeRows, batch.Rows-first))
	}
	dst, p.err = p.Style.charset.Encode(dst, start, &p.spare)
	return dst
}

func (c *column) prepare(s *Style, i int, v *vector.Vector) (err error) {
	var quoted bool
	if s.spell != nil {
		if c.values, err = s.spell(&c.spellBuffers, i, v); err != nil {
			return err
		}
	} else if s.spellsJSON() {
		c.values, quoted = c.speller.forJSON(v)
	} else {
		c.values = c.speller.forCSV(v)
	}
	if c.quotes = ""; quoted {
		c.quotes = `"`
	}
	if c.values.Type.IsText() {
		c.prepareText(s.spell != nil || s.spellsJSON())
	} else {
		c.prepareFixed()
	}
	return nil
}

func (p *Printer) appendStripe(dst []byte, first, n int) []byte {
	p.layLanes(first, n)
	ends := p.ends[:n]
	if len(p.opening) > 0 {
		appendToAll(p.lanes, ends, p.opening, 0)
	}
	for i := 0; i < len(p.columns); i++ {
		col := &p.columns[i]
		if col.blanks > 0 {
			appendToAll(p.lanes, ends, p.commas[:col.blanks], 0)
			i += col.blanks - 1
			continue
		}
		hasNulls := len(col.values.Nulls) > 0
		if hasNulls {
			p.saved = p.ends
		}
		if col.values.Type.IsText() {
			col.printText(p.lanes, ends, first)
		} else {
			col.printFixed(p.lanes, ends, first)
		}
		if !p.Style.IsCSV() {
			appendToAll(p.lanes, ends, col.joint, 1)
		}
		if hasNulls {
			p.blankNulls(col, col.values.Nulls[first:first+n])
		}
	}
	size := ends[n-1]
	if size > cap(dst)-len(dst)-kernel.JoinPadding { // the lanes may be far longer than their text
		size = 0
		for row, end := range ends {
			size += end - p.starts[row]
		}
	}
	dst = slices.Grow(dst, size+kernel.JoinPadding)
	return dst[:len(dst)+kernel.JoinLines(dst[len(dst):cap(dst)], p.lanes, p.starts[:n], ends)]
}

func (p *Printer) layLanes(first, n int) {
	shared, widths := overrun+p.frameWidth, p.ends[:n]
	clear(widths)
	for i := range p.columns {
		col := &p.columns[i]
		if col.blanks > 0 {
			shared++
		} else if shared += col.longest + len(`"",`); col.longest == 0 {
			for row, span := range col.values.Spans[first : first+n] {
				widths[row] += 2 * span.Len()
			}
		}
	}
	next := 0
	for row, width := range widths {
		p.starts[row], p.ends[row] = next, next
		next += shared + width
	}
	p.lanes = vector.Resize(p.lanes, next+kernel.JoinPadding)
}

// blankNulls takes back what was printed for null rows, which spares the printers a branch.
func (p *Printer) blankNulls(col *column, nulls []bool) {
	blank := col.null
	if p.Style.IsCSV() && len(p.columns) == 1 {
		blank = []byte(`"",`) // most readers skip an empty line
	} else if p.Style.IsCSV() {
		blank = []byte(",")
	}
	var word [32]byte
	fits, quotes := copy(word[:], blank) == len(blank), len(col.quotes)
	for first := 0; first < len(nulls); first += 64 {
		for rest := vector.FlagWord(nulls[first:]); rest != 0; rest &= rest - 1 {
			row := first + bits.TrailingZeros64(rest)
			at := p.saved[row] - quotes
			if p.ends[row] = at + len(blank); fits {
				kernel.Copy32((*[len(word)]byte)(p.lanes[at:]), &word)
			} else {
				copy(p.lanes[at:], blank)
			}
		}
	}
}

// AppendRecord appends one line of fields. An empty field stands for null.
func AppendRecord(dst []byte, fields ...string) []byte {
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, delimiter)
		}
		if field != "" || len(fields) == 1 {
			dst = kernel.AppendField(dst, []byte(field), kernel.QuotingOf(field, delimiter, quote), quote)
		}
	}
	return append(dst, '\n')
}

// FrameWidth is the bytes that rows take beyond their values' widths, given
// the number of nulls in the first column.
func FrameWidth(rows, columns, nulls int) int {
	if columns == 1 {
		return rows + nulls*len(`""`)
	}
	return rows * columns
}
