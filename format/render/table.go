package render

import "example.com/tablefs/format/types"

// cell is a value's text and delimiter; its last byte is their length.
type cell [16]byte

// cellTable holds the cells of a short range of values, as dates, flags and quantities have.
type cellTable struct {
	least    int64
	cells    []cell
	credit   int // rows seen since the table was last built
	hopeless bool
}

// cover reports whether the table spans the values of some more rows, extending
// it once enough rows have gone by to repay the work.
func (c *cellTable) cover(t types.Type, least, greatest int64, rows int) bool {
	const mostCells, rowsPerCell = 8192, 2
	if c.hopeless {
		return false
	}
	c.credit += rows
	if len(c.cells) > 0 {
		least, greatest = min(least, c.least), max(greatest, c.least+int64(len(c.cells)-1))
	}
	size := uint64(greatest-least) + 1
	if c.hopeless = size == 0 || size > mostCells; c.hopeless || int(size) == len(c.cells) {
		return !c.hopeless
	}
	if c.credit < int(size)*rowsPerCell {
		return false
	}
	c.least, c.cells, c.credit = least, make([]cell, size), 0
	for i := range c.cells {
		text := append(types.AppendInt(c.cells[i][:0], t, least+int64(i)), delimiter)
		if c.hopeless = len(text) >= len(cell{}); c.hopeless {
			return false
		}
		c.cells[i][len(cell{})-1] = byte(len(text))
	}
	return true
}

func (c *cellTable) print(lanes []byte, ends []int, values []int64) {
	cells, least := c.cells, c.least
	ends = ends[:len(values)]
	for row, x := range values {
		text, at := &cells[x-least], ends[row]
		*(*cell)(lanes[at : at+len(text)]) = *text
		ends[row] = at + int(text[len(text)-1])
	}
}
