package render

import (
	"encoding/binary"
	"math/bits"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// wideDigits counts the digits that a DECIMAL of 128 bits is printed with.
func wideDigits(magnitude types.Int128, scale int) int {
	const log10Of2 = 1233 // times 2^12
	length := bits.Len64(magnitude.Lo)
	if magnitude.Hi != 0 {
		length = 64 + bits.Len64(uint64(magnitude.Hi))
	}
	digits := length * log10Of2 >> 12
	power := types.Pow10(digits)
	_, below := bits.Sub64(magnitude.Lo, power.Lo, 0)
	_, below = bits.Sub64(uint64(magnitude.Hi), uint64(power.Hi), below)
	return max(digits+1-int(below), scale+1)
}

func wideAt(v *vector.Vector, row int) (magnitude types.Int128, minus int) {
	x := types.Value{Int: v.Ints[row], High: v.High[row]}.Int128()
	return x.Abs(), int(uint64(x.Hi) >> 63)
}

func measureWide(v *vector.Vector) (width int) {
	scale := int(v.Type.Scale)
	for row := range v.Ints {
		if !v.IsNull(row) {
			magnitude, minus := wideAt(v, row)
			width += minus + wideDigits(magnitude, scale) + min(scale, 1)
		}
	}
	return width
}

func printWide(lanes []byte, ends []int, v *vector.Vector, first int) {
	const all = 40
	var digits [all + overrun]byte
	scale := int(v.Type.Scale)
	for row, at := range ends {
		if v.IsNull(first + row) { // whose value is arbitrary
			ends[row]++
			continue
		}
		magnitude, minus := wideAt(v, first+row)
		high, low := bits.Div64(uint64(magnitude.Hi)%1e16, magnitude.Lo, 1e16)
		top, middle := bits.Div64(uint64(magnitude.Hi)/1e16, high, 1e16)
		for i, eight := range [...]uint64{top, middle / 1e8, middle % 1e8, low / 1e8, low % 1e8} {
			binary.LittleEndian.PutUint64(digits[8*i:], kernel.EightDigits(eight)|zeros)
		}
		lanes[at] = '-'
		at += minus + copy(lanes[at+minus:], digits[all-wideDigits(magnitude, scale):all-scale])
		if scale > 0 {
			lanes[at] = '.'
			at += 1 + copy(lanes[at+1:], digits[all-scale:all])
		}
		lanes[at], ends[row] = delimiter, at+1
	}
}
