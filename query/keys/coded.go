package keys

import (
	"example.com/tablefs/format/vector"
)

// memo holds the words of one dictionary's entries, so that each is looked up once.
type memo struct {
	serial uint64 // of the dictionary
	texts  *texts
	size   int     // of texts, when words was last right: an unknown text may since have been added
	words  []int64 // by code; 0, which is no text's word, until looked up
}

// serves reports whether a vector has a dictionary that repays a memo, and readies the memo if so.
func (m *memo) serves(t *texts, v *vector.Vector) bool {
	entries := v.Dictionary
	if entries == nil || entries.Len() == 0 {
		return false
	}
	entriesPerRow := 4
	if serial := entries.Serial(); serial != 0 && serial == m.serial && t == m.texts && len(t.ends) == m.size {
		return true
	} else if serial != 0 {
		entriesPerRow = 256 // More batches will follow.
	}
	if entries.Len() > entriesPerRow*v.Len() {
		return false
	}
	m.serial, m.texts, m.words = entries.Serial(), t, vector.Zeroed(m.words, entries.Len())
	return true
}

func (t *texts) codedWords(dst []int64, v *vector.Vector, m *memo, s *Scratch, insert bool) {
	if s.fresh = m.recall(dst, v, s.fresh); len(s.fresh) > 0 {
		codes := m.distinct(s.fresh, v.Codes)
		s.entries.Take(v.Dictionary, codes)
		s.found = vector.Resize(s.found, len(codes))
		t.plainWords(s.found, &s.entries, s, insert)
		for i, code := range codes {
			m.words[code] = s.found[i]
		}
		m.recall(dst, v, s.fresh)
	}
	m.size = len(t.ends)
}

// recall fills dst from the memo, and lists the rows that it lacks.
func (m *memo) recall(dst []int64, v *vector.Vector, lacking []uint32) []uint32 {
	lacking = vector.Resize(lacking, len(dst))
	words, nulls, n := m.words, vector.Bits(v.Nulls), 0
	for i, code := range v.Codes[:len(dst)] {
		present := int64(-1)
		if len(nulls) > 0 {
			present = int64(nulls[i]) - 1
		}
		word := words[code&present]
		dst[i], lacking[n] = word&present, uint32(i)
		n += (1 - isSet(uint64(word))) & int(present)
	}
	return lacking[:n]
}

// distinct replaces rows by their codes, each once.
func (m *memo) distinct(rows []uint32, codes []int64) []uint32 {
	n := 0
	for _, row := range rows {
		code := codes[row]
		rows[n] = uint32(code)
		n += 1 - isSet(uint64(m.words[code]))
		m.words[code] = unknownText // until it is looked up
	}
	return rows[:n]
}
