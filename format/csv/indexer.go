package csv

import (
	"math/bits"

	"example.com/tablefs/format/vector"
)

// batchWords is how many words are classified at a time; their marks stay in the first-level cache.
const batchWords = 128

// indexer fills in the masks of a block as its text arrives. It is the one place
// that knows which bytes lie inside quotes.
type indexer struct {
	dialect Dialect
	block   *Block
	lines   int64 // line ends so far, quoted ones included

	// What one word hands to the next.
	inside       uint64 // all ones within quotes
	afterBreak   uint64 // 1 if a field may start at the next byte
	afterCR      uint64
	afterClosing uint64
	afterEscape  uint64

	marks, escapes [batchWords]marks
}

// start begins a block, keeping whatever text it holds.
func (x *indexer) start(b *Block, dialect Dialect) {
	x.dialect, x.block, x.lines = dialect, b, 0
	x.inside, x.afterBreak, x.afterCR, x.afterClosing, x.afterEscape = 0, 1, 0, 0, 0
	b.fieldEnds, b.recordEnds, b.afterQuotes = b.fieldEnds[:0], b.recordEnds[:0], b.afterQuotes[:0]
	b.ascii, b.quoted, b.escaped, b.overlong = true, false, false, false
	b.countedTo, b.countedLines = 0, 0
}

// advance indexes the whole words that have arrived.
func (x *indexer) advance() { x.indexTo(len(x.block.text) / wordBytes) }

// finish indexes the rest of the text.
func (x *indexer) finish() {
	b := x.block
	b.reserve(0)
	clear(b.text[len(b.text):][:padding])
	x.indexTo((len(b.text) + wordBytes - 1) / wordBytes)
}

func (x *indexer) indexTo(words int) {
	b := x.block
	b.fieldEnds = vector.Reserve(b.fieldEnds, cap(b.text)/wordBytes-len(b.fieldEnds))
	b.recordEnds = vector.Reserve(b.recordEnds, cap(b.text)/wordBytes-len(b.recordEnds))
	for done := len(b.fieldEnds); done < words; done = len(b.fieldEnds) {
		batch := x.marks[:min(batchWords, words-done)]
		text := b.text[done*wordBytes : (done+len(batch))*wordBytes]
		b.ascii = classify(batch, text, x.dialect.Quote, x.dialect.Separator) && b.ascii
		if x.dialect.Quote == 0 {
			for i := range batch {
				batch[i].quote = 0
			}
		}
		if x.dialect.Dump || x.dialect.Quote != 0 && x.dialect.Escape != 0 {
			x.dropEscaped(batch, text)
		}
		x.markEnds(batch)
	}
}

func (x *indexer) markEnds(batch []marks) {
	b := x.block
	first := len(b.fieldEnds)
	b.fieldEnds, b.recordEnds = b.fieldEnds[:first+len(batch)], b.recordEnds[:first+len(batch)]
	fieldEnds, recordEnds := b.fieldEnds[first:][:len(batch)], b.recordEnds[first:][:len(batch)]
	afterCR, afterBreak, lines := x.afterCR, x.afterBreak, 0
	for i := range batch {
		m := &batch[i]
		lineEnds := m.cr | m.lf&^(m.cr<<1|afterCR)
		breaks := m.separator | m.cr | m.lf
		lines += bits.OnesCount64(lineEnds)
		var inside uint64
		if m.quote|x.inside|x.afterClosing != 0 {
			inside = x.enclosed(m.quote, breaks, breaks<<1|afterBreak, (first+i)*wordBytes)
		}
		fieldEnds[i], recordEnds[i] = (m.separator|lineEnds)&^inside, lineEnds&^inside
		afterCR, afterBreak = m.cr>>63, breaks>>63
	}
	x.afterCR, x.afterBreak, x.lines = afterCR, afterBreak, x.lines+int64(lines)
}

// enclosed returns the bytes of the word at base that lie within quotes. Parity
// alone gives that, unless a quote would open in mid-field (5" disk). Such a
// quote is text: it is taken out, and the parity of the rest is worked out again.
func (x *indexer) enclosed(quotes, breaks, fieldStarts uint64, base int) uint64 {
	for {
		inside := prefixXOR(quotes) ^ x.inside
		opening, closing := quotes&inside, quotes&^inside
		afterClosing := closing<<1 | x.afterClosing
		if stray := opening &^ (fieldStarts | afterClosing); stray != 0 {
			if first := stray & -stray; x.startsAfterSpaces(base + bits.TrailingZeros64(stray)) {
				fieldStarts |= first
			} else {
				quotes &^= first
			}
			continue
		}
		b := x.block
		b.quoted = true
		if opening&afterClosing != 0 {
			b.escaped = true
		}
		for odd := afterClosing &^ (breaks | quotes); odd != 0; odd &= odd - 1 {
			b.afterQuotes = append(b.afterQuotes, uint32(base+bits.TrailingZeros64(odd)))
		}
		x.inside, x.afterClosing = uint64(int64(inside)>>63), closing>>63
		return inside
	}
}

// startsAfterSpaces reports whether only the spaces that follow a separator precede a position in its field.
func (x *indexer) startsAfterSpaces(position int) bool {
	if !x.dialect.Spaced {
		return false
	}
	text := x.block.text
	for position > 0 && text[position-1] == ' ' {
		position--
	}
	return position > 0 && text[position-1] == x.dialect.Separator
}

// dropEscaped unmarks each quote, and in a dump each separator and line feed, that follows an odd number of escape characters.
func (x *indexer) dropEscaped(batch []marks, text []byte) {
	found := x.escapes[:len(batch)]
	classify(found, text, x.dialect.Escape, x.dialect.Separator)
	for i := range batch {
		escaped := x.afterEscape
		x.afterEscape = 0
		for escapes := found[i].quote &^ escaped; escapes != 0; {
			first := escapes & -escapes
			escaped |= first << 1
			escapes &^= first | first<<1
			x.afterEscape, x.block.escaped = first>>63, true
		}
		m := &batch[i]
		if m.quote &^= escaped; x.dialect.Dump {
			x.lines += int64(bits.OnesCount64(m.lf & escaped))
			m.separator, m.lf = m.separator&^escaped, m.lf&^escaped
		}
	}
}
