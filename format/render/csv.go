// Package render prints batches of rows as text, and measures that text without
// printing it.
package render

import (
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

// CSV prints rows as RFC 4180 with LF line ends. It serves one goroutine and one schema.
//
// It works a column at a time, to keep each loop tight. Every row of a stripe
// gets a lane wide enough for its longest possible text; each column adds its
// cell to every lane; then the lanes are copied out end to end.
type CSV struct {
	columns             []column
	lanes               []byte
	starts, ends, saved [stripeRows]int
}

// column prints the cells of one vector, each followed by the delimiter.
type column struct {
	values  *vector.Vector
	quoting []kernel.Quoting // of each text; empty if all are bare
	longest int              // bounds a cell, or is 0 if each must be looked at
	table   cellTable
	days    cellTable // of a column of timestamps
	tabled  bool
	short   bool // every value suits printShort
}

// Append appends the rows of a batch.
func (c *CSV) Append(dst []byte, batch *vector.Batch) []byte {
	if batch.Rows == 0 {
		return dst
	}
	if len(c.columns) != len(batch.Columns) {
		c.columns = make([]column, len(batch.Columns))
	}
	for i, v := range batch.Columns {
		if c.columns[i].values = v; v.Type.IsText() {
			c.columns[i].prepareText()
		} else {
			c.columns[i].prepareFixed()
		}
	}
	for first := 0; first < batch.Rows; first += stripeRows {
		dst = c.appendStripe(dst, first, min(stripeRows, batch.Rows-first))
	}
	return dst
}

func (c *CSV) appendStripe(dst []byte, first, n int) []byte {
	c.layLanes(first, n)
	ends := c.ends[:n]
	for i := range c.columns {
		col := &c.columns[i]
		hasNulls := len(col.values.Nulls) > 0
		if hasNulls {
			c.saved = c.ends
		}
		if col.values.Type.IsText() {
			col.printText(c.lanes, ends, first)
		} else {
			col.printFixed(c.lanes, ends, first)
		}
		if hasNulls {
			c.blankNulls(col.values.Nulls[first : first+n])
		}
	}
	dst = slices.Grow(dst, ends[n-1]+kernel.JoinPadding)
	return dst[:len(dst)+kernel.JoinLines(dst[len(dst):cap(dst)], c.lanes, c.starts[:n], ends)]
}

func (c *CSV) layLanes(first, n int) {
	shared, widths := overrun, c.ends[:n]
	clear(widths)
	for i := range c.columns {
		col := &c.columns[i]
		if shared += col.longest + len(`"",`); col.longest == 0 {
			for row, span := range col.values.Spans[first : first+n] {
				widths[row] += 2 * span.Len()
			}
		}
	}
	next := 0
	for row, width := range widths {
		c.starts[row], c.ends[row] = next, next
		next += shared + width
	}
	c.lanes = vector.Resize(c.lanes, next)
}

// blankNulls takes back what was printed for null rows, which spares the printers a branch.
func (c *CSV) blankNulls(nulls []bool) {
	blank := ","
	if len(c.columns) == 1 {
		blank = `"",` // most readers skip an empty line
	}
	for row, null := range nulls {
		if null {
			c.ends[row] = c.saved[row] + copy(c.lanes[c.saved[row]:], blank)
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
			dst = appendField(dst, field, kernel.QuotingOf(field, delimiter, quote))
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
