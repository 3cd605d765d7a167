package render

import (
	"encoding/binary"
	"math/bits"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
)

// longestFixed bounds the text of any value that is not text: a sign, "0." and 38 digits.
const longestFixed = 3 + types.MaxPrecision

func (c *column) prepareFixed() {
	v := c.values
	if c.tabled = len(v.High) == 0 && c.table.cover(v.Type, v.Ints); c.tabled {
		c.longest = len(cell{})
	} else {
		c.longest = longestFixed
	}
}

func (c *column) printFixed(lanes []byte, ends []int, first int) {
	v := c.values
	values := v.Ints[first : first+len(ends)]
	switch {
	case c.tabled:
		c.table.print(lanes, ends, values)
	case len(v.High) > 0:
		for row := range values {
			ends[row] = len(append(types.AppendText(lanes[:ends[row]], v.Type, v.Value(first+row)), delimiter))
		}
	case v.Type.IsExact() && v.Type.Scale < 8:
		printExact(lanes, ends, values, v.Type)
	default:
		for row, x := range values {
			ends[row] = printAny(lanes, ends[row], v.Type, x)
		}
	}
}

func printAny(lanes []byte, at int, t types.Type, x int64) int {
	return len(append(types.AppendInt(lanes[:at], t, x), delimiter))
}

// printExact prints numbers of up to sixteen digits eight at a time.
func printExact(lanes []byte, ends []int, values []int64, t types.Type) {
	const zeros = 0x3030303030303030
	scale := uint(t.Scale) % 8
	unitsDigit := uint64(1) << (8 * (7 - scale)) // printed even when it is zero
	ends = ends[:len(values)]
	for row, x := range values {
		negative := uint(uint64(x) >> 63)
		magnitude := uint64(x^x>>63) + uint64(negative)
		if magnitude >= 1e16 {
			ends[row] = printAny(lanes, ends[row], t, x)
			continue
		}
		out := (*[overrun]byte)(lanes[ends[row]:])
		out[0] = '-'
		n, leading := negative, unitsDigit
		if magnitude >= 1e8 {
			high := eightDigits(magnitude / 1e8)
			skip := uint(bits.TrailingZeros64(high)) & 56
			binary.LittleEndian.PutUint64(out[n%32:], (high|zeros)>>skip)
			n, leading, magnitude = n+8-skip/8, 1, magnitude%1e8
		}
		digits := eightDigits(magnitude)
		skip := uint(bits.TrailingZeros64(digits|leading)) & 56
		binary.LittleEndian.PutUint64(out[n%32:], (digits|zeros)>>skip)
		if n += 8 - skip/8; scale > 0 {
			out[(n-scale)%32] = '.'
			binary.LittleEndian.PutUint64(out[(n-scale+1)%32:], (digits|zeros)>>((64-8*scale)%64))
			n++
		}
		out[n%32] = delimiter
		ends[row] += int(n) + 1
	}
}

// eightDigits spreads a number below 10^8 over eight bytes, first digit lowest,
// by halving all its groups of digits at once.
func eightDigits(x uint64) uint64 {
	top := x * 109951163 >> 40
	x = top | (x-top*10000)<<32
	top = x * 10486 >> 20 & 0x0000007F0000007F
	x = top | (x-top*100)<<16
	top = x * 103 >> 10 & 0x000F000F000F000F
	return top | (x-top*10)<<8
}

// cell is a value's text and delimiter; its last byte is their length.
type cell [16]byte

// cellTable holds the cells of a short range of values, as dates, flags and quantities have.
type cellTable struct {
	least    int64
	cells    []cell
	credit   int // rows seen since the table was last built
	hopeless bool
}

// cover reports whether the table has every one of values, extending it once
// enough rows have gone by to repay the work.
func (c *cellTable) cover(t types.Type, values []int64) bool {
	const mostCells, rowsPerCell = 8192, 2
	if c.hopeless {
		return false
	}
	c.credit += len(values)
	least, greatest := kernel.MinMax(values)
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
