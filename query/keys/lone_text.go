package keys

import "example.com/tablefs/format/vector"

// A key that is one text needs no second lookup: texts get their words in the order
// in which they first come, so a number is the word, shifted to make room for null.

func (t *Table) isLoneText() bool { return len(t.texts) == 1 && t.texts[0] != nil }

// numberOfWord gives Missing for an unknown text, and for null until that has a number.
func numberOfWord(word int64, null uint32) uint32 {
	number := uint32(word - 1)
	if number >= null {
		number++
	}
	if word == nullText {
		number = null
	}
	if word == unknownText {
		number = Missing
	}
	return number
}

func (t *Table) insertLoneText(dst []uint32, s *Scratch) {
	fresh, next, added := vector.Resize(s.fresh, len(dst)), uint32(t.count), 0
	for i, word := range s.batch.values[0] {
		if word == nullText && t.nullNumber == Missing {
			t.nullNumber = next
		}
		number := numberOfWord(word, t.nullNumber)
		isNew := 1 - isSet(uint64(number^next))
		dst[i], fresh[added] = number, uint32(i)
		next, added = next+uint32(isNew), added+isNew
	}
	s.fresh = fresh
	t.addRows(&s.batch, fresh[:added])
}

func (t *Table) findLoneText(dst []uint32, s *Scratch) {
	for i, word := range s.batch.values[0] {
		dst[i] = numberOfWord(word, t.nullNumber)
	}
}
