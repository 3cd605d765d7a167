package kernel

import (
	"bytes"
	"sync"

	"example.com/tablefs/format/vector"
)

// FieldPadding is how far past a field PrintFields may write.
const FieldPadding = 64

// PrintFields writes the text of spans[i] at lanes[ends[i]:] as a field and a delimiter, and moves ends[i] past them.
// A lane has room for twice its text, three more bytes and FieldPadding. Any further spans are the next to be printed.
func PrintFields(lanes []byte, ends []int, spans []vector.Span, data []byte, delimiter, quote byte) {
	specials, ok := specialsTable(delimiter)
	if !ok {
		printClassified(lanes, ends, spans, data[:cap(data)], delimiter, quote)
		return
	}
	_ = spans[:len(ends):len(spans)]
	for row := 0; row < len(ends); row++ {
		if row += printFieldsWide(lanes, ends[row:], spans[row:], data, &specials, delimiter, quote); row < len(ends) {
			text := data[spans[row].Start:spans[row].End]
			ends[row] = len(append(AppendField(lanes[:ends[row]], text, Escaped, quote), delimiter))
		}
	}
}

func printClassified(lanes []byte, ends []int, spans []vector.Span, data []byte, delimiter, quote byte) {
	const word = FieldPadding
	var quoting [128]Quoting
	for row, at := range ends {
		if row%len(quoting) == 0 {
			ClassifyQuoting(quoting[:], spans[row:min(row+len(quoting), len(ends))], data, delimiter, quote)
		}
		start, n, needs := int(spans[row].Start), spans[row].Len(), quoting[row%len(quoting)]
		if n > word || start+word > len(data) || needs == Escaped {
			ends[row] = len(append(AppendField(lanes[:at], data[start:start+n], needs, quote), delimiter))
			continue
		}
		quotes := int(needs & 1)
		cell := (*[word + 3]byte)(lanes[at:])
		cell[0] = quote
		Copy64((*[word]byte)(cell[quotes:]), (*[word]byte)(data[start:start+word]))
		cell[quotes+n] = quote
		cell[2*quotes+n] = delimiter
		ends[row] = at + 2*quotes + n + 1
	}
}

// AppendField appends text with the quoting that it needs.
func AppendField(dst, text []byte, needs Quoting, quote byte) []byte {
	switch needs {
	case Bare:
		return append(dst, text...)
	case Quoted:
		return append(append(append(dst, quote), text...), quote)
	}
	return append(DoubleQuotes(append(dst, quote), text, quote), quote)
}

// placesOfExact are where printExactWide has the 24 digits of an integer, first digit first.
const placesOfExact = "\x10\x11\x12\x13\x14\x15\x16\x17\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0A\x0B\x0C\x0D\x0E\x0F"

// exactPatterns are those of one scale, by leading zeros and minus signs.
type exactPatterns [len(placesOfExact) + 1][2]pattern

var patternsByScale = func() (all [len(placesOfExact)]func() *exactPatterns) {
	for scale := range all {
		all[scale] = sync.OnceValue(func() *exactPatterns { return newExactPatterns(scale) })
	}
	return all
}()

func newExactPatterns(scale int) *exactPatterns {
	all, point := new(exactPatterns), len(placesOfExact)-scale
	for zeros := range all {
		for minus := range all[zeros] {
			text := append(bytes.Repeat([]byte("-"), minus), placesOfExact[min(zeros, point-1):point]...)
			if scale > 0 {
				text = append(append(text, '.'), placesOfExact[point:]...)
			}
			all[zeros][minus] = newPattern(append(text, ','))
		}
	}
	return all
}

// PrintExact is PrintDoubles for integers over 10^scale, any number of them. It returns how many it printed,
// which is none without AVX-512, and leaves the rest to the caller's plain code.
func PrintExact(lanes []byte, ends []int, values []int64, scale int) (done int) {
	for scale < len(patternsByScale) {
		n := wideDoubles(len(values) - done)
		if n == 0 {
			break
		}
		_ = lanes[ends[done+n-1]+len(pattern{})-1]
		printExactWide(lanes, ends[done:], values[done:done+n], patternsByScale[scale]())
		done += n
	}
	return done
}
