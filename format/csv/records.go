package csv

import (
	"bytes"
	"math/bits"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// maxFields leaves room for a trailing separator.
const maxFields = limits.Columns + 1

// record is one record of a block, whatever it holds.
type record struct {
	start, end int // in the block's text, without the line end
	first      int // the index in records.ends of its first field's end
	fields     int // above maxFields, only a lower bound
}

// records walks through a block. It turns the block's masks into positions a
// little at a time, so that they are still in the cache when they are used.
type records struct {
	Dialect
	block *Block
	start int // of the next record

	ends      []uint32 // of fields
	nextEnd   int      // the first entry of ends that no record has taken
	flattened int      // words of block.fieldEnds that have been put in ends

	word    int    // of block.recordEnds
	pending uint64 // the bits of that word that are still ahead
	usual   int    // the number of fields to try first
}

func (r *records) reset(b *Block, dialect Dialect) {
	*r = records{Dialect: dialect, block: b, ends: r.ends[:0], word: -1, usual: 1}
}

// forget drops the positions of the records that have been returned.
func (r *records) forget() {
	r.ends, r.nextEnd = r.ends[:copy(r.ends, r.ends[r.nextEnd:])], 0
}

// next finds the next whole record. One with more than maxFields fields is the last that it finds.
func (r *records) next(rec *record) bool {
	b := r.block
	for r.pending == 0 {
		if r.word+1 >= len(b.recordEnds) {
			return false
		}
		r.word++
		r.pending = b.recordEnds[r.word]
	}
	end := r.word*wordBytes + bits.TrailingZeros64(r.pending)
	if end >= len(b.text) {
		return false
	}
	r.pending &= r.pending - 1
	for r.flattened <= r.word && len(r.ends)-r.nextEnd <= maxFields {
		r.flattenMore()
	}
	if last := r.nextEnd + r.usual - 1; last >= len(r.ends) || int(r.ends[last]) != end {
		before, _ := slices.BinarySearch(r.ends[r.nextEnd:], uint32(end))
		if r.usual = before + 1; r.usual > maxFields {
			r.word, r.pending = len(b.recordEnds), 0
		}
	}
	rec.start, rec.end, rec.first, rec.fields = r.start, end, r.nextEnd, r.usual
	r.start, r.nextEnd = b.after(end), min(r.nextEnd+r.usual, len(r.ends))
	return true
}

func (r *records) flattenMore() {
	masks := r.block.fieldEnds[r.flattened:]
	masks = masks[:min(len(masks), batchWords)]
	if room := len(masks)*wordBytes + flattenSlack; cap(r.ends)-len(r.ends) < room {
		r.ends = vector.Reserve(r.ends, room+2*len(r.ends)) // a page of a wide table needs megabytes; get there in few copies
	}
	n := flatten(r.ends[len(r.ends):cap(r.ends)], masks, uint32(r.flattened*wordBytes), r.block.text)
	r.ends = r.ends[:len(r.ends)+n]
	r.flattened += len(masks)
}

// bounds returns where a field lies, with its quotes and spaces.
func (r *records) bounds(rec *record, field int) (start, end int) {
	if field == 0 {
		return rec.start, int(r.ends[rec.first])
	}
	return int(r.ends[rec.first+field-1]) + 1, int(r.ends[rec.first+field])
}

// content returns where a field's value lies. If it was quoted, it may still hold escapes.
func (r *records) content(rec *record, field int) (start, end int, quoted bool) {
	text := r.block.text
	start, end = r.bounds(rec, field)
	opening := start
	if r.Spaced && field > 0 && text[start] == ' ' {
		start++
		for text[opening] == ' ' {
			opening++
		}
	}
	if text[opening] != r.Quote || r.Quote == 0 {
		return start, end, false
	}
	for text[end-1] == ' ' {
		end--
	}
	return opening + 1, max(end-1, opening+1), true
}

// appendValue appends the value of a field.
func (r *records) appendValue(dst []byte, rec *record, field int) []byte {
	start, end, quoted := r.content(rec, field)
	if !quoted && r.Dump {
		return r.appendDecoded(dst, r.block.text[start:end])
	}
	if !quoted {
		return append(dst, r.block.text[start:end]...)
	}
	return r.appendUnescaped(dst, r.block.text[start:end])
}

// value returns the value of a field, in place unless it holds escapes.
func (r *records) value(rec *record, field int) []byte {
	start, end, quoted := r.content(rec, field)
	content := r.block.text[start:end]
	if (quoted || r.Dump) && r.block.escaped && r.hasEscape(content) {
		return r.appendValue(nil, rec, field)
	}
	return content
}

func (d Dialect) hasEscape(content []byte) bool {
	return bytes.IndexByte(content, d.Quote) >= 0 || d.Escape != 0 && bytes.IndexByte(content, d.Escape) >= 0
}

// appendUnescaped keeps an escape character that escapes neither a quote nor itself, as in C:\temp.
func (d Dialect) appendUnescaped(dst, content []byte) []byte {
	if d.Escape == 0 {
		return kernel.HalveQuotes(dst, content, d.Quote)
	}
	special := func(c byte) bool { return c == d.Quote || c == d.Escape && c != 0 }
	from := 0
	for i := 0; i+1 < len(content); i++ {
		if special(content[i]) && special(content[i+1]) {
			dst = append(dst, content[from:i]...)
			i++
			from = i
		}
	}
	return append(dst, content[from:]...)
}

// fieldAt returns the field of a record that holds a position.
func (r *records) fieldAt(rec *record, position int) int {
	field, _ := slices.BinarySearch(r.ends[rec.first:rec.first+rec.fields], uint32(position))
	return field
}
