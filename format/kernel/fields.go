package kernel

import "example.com/tablefs/format/vector"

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
