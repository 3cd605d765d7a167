package encoding

import (
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// textSorter holds the buffers of one sort.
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
	s.radix.SortTexts(dst, s.words, &d.Entries)
	return dst
}
