package csv

import (
	"math/bits"

	"example.com/tablefs/format/csv/totals"
)

// takeRegular adds rows, up to maxRows in all, for as long as their field ends
// have been found and they need no examining. It assumes that each has the right
// number of fields and checks that afterwards, which spares it a search for
// each record's end, and the mispredicted branches of that.
func (s *Scanner) takeRegular(maxRows int) {
	layout, b := s.layout, s.block
	fields, text, ends, rows := layout.fields, b.text, s.ends, s.rows
	if fields > len(layout.Names) || fields > maxFields {
		return
	}
	lone := -1
	if layout.startsTyped {
		lone = fields - 1
	}
	start, first, end, limit := s.start, s.nextEnd, -1, min(s.nextSuspect, s.nextOmitted()-1, len(text)-1)
	for ; len(rows) < maxRows && first+fields <= len(ends); first += fields {
		last, from, to := int(ends[first+fields-1]), start, int(ends[first])
		if last > limit || b.recordEnds[last/wordBytes]>>(uint(last)%wordBytes)&1 == 0 {
			break
		}
		if text[from] == s.Quote && s.Quote != 0 {
			if text[to-1] == ' ' {
				break
			}
			from, to = from+1, to-1
		}
		// This is isOdd, which is too large to be inlined.
		if from >= to || layout.headers.mayBeName(text[from:to]) || totals.MayBeLabel(text[from:to]) || last-int(ends[first]) == lone {
			break
		}
		rows = append(rows, row{uint32(start), uint32(first)})
		start, end = b.after(last), last
	}
	if end < 0 {
		return
	}
	word, passed := end/wordBytes, uint64(2)<<(uint(end)%wordBytes)-1
	// The record ends up to this one that were still ahead.
	found := bits.OnesCount64(s.pending) - bits.OnesCount64(b.recordEnds[word]&^passed)
	for _, mask := range b.recordEnds[s.word+1 : word+1] {
		found += bits.OnesCount64(mask)
	}
	if found == len(rows)-len(s.rows) { // or else short records made up a row between them
		s.rows, s.start, s.nextEnd, s.word, s.pending = rows, start, first, word, b.recordEnds[word]&^passed
	}
}
