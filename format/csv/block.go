package csv

import (
	"bytes"
	"math/bits"

	"example.com/tablefs/format/vector"
)

// padding is the room after a block's text. It completes the last word, and lets
// the readers of a field load whole words.
const padding = 2 * wordBytes

// Extent locates a block in the decoded text of its file.
type Extent struct {
	Offset int64
	Length int
	Line   int64 // the number of its first line
}

// Block is a run of whole records. Its buffers are reused when it is read into again.
type Block struct {
	Extent
	text []byte

	// A bit for each byte of text. The CR of a CRLF is the end; its LF is not marked.
	fieldEnds  []uint64 // separators and line ends outside quotes
	recordEnds []uint64 // line ends outside quotes

	afterQuotes []uint32 // where something other than a field's end follows a closing quote
	ascii       bool
	quoted      bool // some field may be quoted
	escaped     bool // some quoted field may hold an escaped character
	overlong    bool // the text is the start of one record that is past the limit

	reviewed bool
	omitted  []int64 // the offsets of records that are not rows, from this block on

	// Where lineAt last counted to, so that a block full of bad records is counted through once.
	countedTo    int
	countedLines int64
}

// reserve makes room for n more bytes of text.
func (b *Block) reserve(n int) {
	if size := len(b.text) + n + padding; size > cap(b.text) && size > vector.BatchBytes { // too large to double
		b.text = append(make([]byte, 0, size+padding), b.text...)
	}
	b.text = vector.Reserve(b.text, n+padding)
}

// endLine gives the last line of a file its line end.
func (b *Block) endLine() {
	if n := len(b.text); n > 0 && b.text[n-1] != '\n' && b.text[n-1] != '\r' {
		b.reserve(1)
		b.text = append(b.text, '\n')
	}
}

// after returns the start of the record that follows the one that ends at end.
func (b *Block) after(end int) int {
	if b.text[end] == '\r' && end+1 < len(b.text) && b.text[end+1] == '\n' {
		return end + 2
	}
	return end + 1
}

// lastEndBefore returns the last position below limit that is set in ends, or -1.
func lastEndBefore(ends []uint64, limit int) int {
	for word := (limit+wordBytes-1)/wordBytes - 1; word >= 0; word-- {
		mask := ends[word]
		if over := (word+1)*wordBytes - limit; over > 0 {
			mask = mask << over >> over
		}
		if mask != 0 {
			return word*wordBytes + bits.Len64(mask) - 1
		}
	}
	return -1
}

// startOf returns the start of the record that reaches the given position.
func (b *Block) startOf(position int) int {
	if end := lastEndBefore(b.recordEnds, position); end >= 0 {
		return b.after(end)
	}
	return 0
}

// lineAt returns the number of the line that holds a position.
func (b *Block) lineAt(position int) int64 {
	if position > 0 && position < len(b.text) && b.text[position-1] == '\r' && b.text[position] == '\n' {
		position++ // no count may split a CRLF
	}
	if position < b.countedTo {
		return b.Line + b.countedLines - countLines(b.text[position:b.countedTo])
	}
	b.countedLines += countLines(b.text[b.countedTo:position])
	b.countedTo = position
	return b.Line + b.countedLines
}

func countLines(text []byte) int64 {
	lines := bytes.Count(text, []byte{'\n'})
	if returns := bytes.Count(text, []byte{'\r'}); returns > 0 {
		lines += returns - bytes.Count(text, []byte("\r\n"))
	}
	return int64(lines)
}
