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
	least, greatest := kernel.MinMax(v.Ints)
	c.tabled = len(v.High) == 0 && c.table.cover(v.Type, least, greatest, len(v.Ints))
	c.short = len(v.High) == 0 && v.Type.IsExact() && v.Type.Scale < 8 && least >= 0 && greatest < 1e8
	if v.Type.Kind == types.Timestamp {
		firstDay, _ := types.SplitTimestamp(least)
		lastDay, _ := types.SplitTimestamp(greatest)
		c.days.cover(types.Of(types.Date), firstDay, lastDay, len(v.Ints))
	}
	if c.longest = longestFixed; c.tabled || c.short {
		c.longest = len(cell{})
	}
}

func (c *column) printFixed(lanes []byte, ends []int, first int) {
	v := c.values
	values := v.Ints[first : first+len(ends)]
	if v.Type.IsExact() && !c.tabled && len(v.High) == 0 {
		done := kernel.PrintExact(lanes, ends, values, int(v.Type.Scale))
		ends, values = ends[done:], values[done:]
	}
	switch {
	case c.tabled:
		c.table.print(lanes, ends, values)
	case c.short:
		printShort(lanes, ends, values, uint(v.Type.Scale))
	case len(v.High) > 0:
		printWide(lanes, ends, v, first)
	case v.Type.IsExact() && v.Type.Scale < 8:
		printExact(lanes, ends, values, v.Type)
	case v.Type.Kind == types.Double:
		printDoubles(lanes, ends, values)
	case v.Type.Kind == types.Timestamp:
		printTimestamps(lanes, ends, values, &c.days)
	default:
		for row, x := range values {
			ends[row] = printAny(lanes, ends[row], v.Type, x)
		}
	}
}

func printAny(lanes []byte, at int, t types.Type, x int64) int {
	return len(append(types.AppendInt(lanes[:at], t, x), delimiter))
}

const zeros = kernel.Zeros

// printShort prints numbers of up to eight digits that are not negative, as most are.
func printShort(lanes []byte, ends []int, values []int64, scale uint) {
	var buffer [stripeRows]uint64
	spread := buffer[:len(values)]
	kernel.SpreadDigits(spread, values)
	ends = ends[:len(spread)]
	unitsDigit := uint64(1) << ((56 - 8*scale) % 64) // printed even when it is zero
	if scale == 0 {
		for row, digits := range spread {
			at, skip := ends[row], bits.TrailingZeros64(digits|unitsDigit)&56
			out := lanes[at : at+len(cell{})]
			binary.LittleEndian.PutUint64(out, (digits|zeros)>>skip)
			out[8-skip/8] = delimiter
			ends[row] = at + 9 - skip/8
		}
		return
	}
	for row, digits := range spread {
		at, skip := ends[row], bits.TrailingZeros64(digits|unitsDigit)&56
		out, point := lanes[at:at+2*len(cell{})], (8-uint(skip/8)-scale)%16
		binary.LittleEndian.PutUint64(out, (digits|zeros)>>skip)
		// The last whole digit makes way for the point.
		binary.LittleEndian.PutUint64(out[point:point+8], (digits|zeros)>>((56-8*scale)%64)&^0xFF|'.')
		out[9-skip/8] = delimiter
		ends[row] = at + 10 - skip/8
	}
}

// printExact prints numbers of up to sixteen digits eight at a time.
func printExact(lanes []byte, ends []int, values []int64, t types.Type) {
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
			high := kernel.EightDigits(magnitude / 1e8)
			skip := uint(bits.TrailingZeros64(high)) & 56
			binary.LittleEndian.PutUint64(out[n%32:], (high|zeros)>>skip)
			n, leading, magnitude = n+8-skip/8, 1, magnitude%1e8
		}
		digits := kernel.EightDigits(magnitude)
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

func printDoubles(lanes []byte, ends []int, keys []int64) {
	for first := 0; first < len(keys); first += kernel.DoubleGroup {
		group := keys[first:min(first+kernel.DoubleGroup, len(keys))]
		for left := kernel.PrintDoubles(lanes, ends[first:], group); left != 0; left &= left - 1 {
			row := first + bits.TrailingZeros64(left)
			ends[row] = printAny(lanes, ends[row], types.Of(types.Double), keys[row])
		}
	}
}

// printTimestamps takes the date from a table, for those on a whole second.
func printTimestamps(lanes []byte, ends []int, values []int64, days *cellTable) {
	const colons = (':' - '0') * (1<<16 | 1<<40)
	for row, x := range values {
		day, clock := types.SplitTimestamp(x)
		if uint64(day-days.least) >= uint64(len(days.cells)) || days.hopeless || clock < 0 || clock%types.MicrosPerSecond != 0 {
			ends[row] = printAny(lanes, ends[row], types.Of(types.Timestamp), x)
			continue
		}
		out, seconds := (*[overrun]byte)(lanes[ends[row]:]), uint32(clock/types.MicrosPerSecond)
		*(*cell)(out[:]) = days.cells[day-days.least]
		out[len("YYYY-MM-DD")] = ' '
		binary.LittleEndian.PutUint64(out[len("YYYY-MM-DD "):], kernel.EightDigits(uint64(seconds/3600*1e6+seconds/60%60*1e3+seconds%60))|zeros+colons)
		out[len("YYYY-MM-DD hh:mm:ss")] = delimiter
		ends[row] += len("YYYY-MM-DD hh:mm:ss,")
	}
}
