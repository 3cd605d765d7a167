package encoding

import (
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// textSorter sorts distinct texts a few bytes at a time. Only those that tie are given their next few.
type textSorter struct {
	radix kernel.Radix
	words []uint64
}

var textSorters memory.Pool[textSorter]

// Order lists the entries' numbers in the order of their text, in dst's array.
func (d *Dictionary) Order(dst []uint32) []uint32 {
	dst = vector.Resize(dst, d.Len())
	for i := range dst {
		dst[i] = uint32(i)
	}
	s := textSorters.Get()
	defer textSorters.Put(s)
	s.words = vector.Resize(s.words, len(dst))
	s.sort(&d.Entries, dst, s.words, 0)
	return dst
}

// sort orders rows that share their first bytes.
func (s *textSorter) sort(v *vector.Vector, rows []uint32, words []uint64, shared int) {
	for differ := uint64(0); differ == 0 && len(rows) > 1; shared += kernel.TextPerWord {
		for i, row := range rows {
			words[i] = kernel.TextWord(v.Bytes(int(row))[shared:])
			differ |= words[i] ^ words[0]
		}
	}
	s.radix.Sort(rows, words)
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && words[end] == words[start] {
			end++
		}
		if end-start > 1 {
			s.sort(v, rows[start:end], words[start:end], shared)
		}
	}
}
