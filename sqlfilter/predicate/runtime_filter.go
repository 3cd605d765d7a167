package predicate

import (
	"math/bits"

	"example.com/tablefs/format/vector"
)

// RuntimeFilter passes all of some integers and few others. It is immutable.
type RuntimeFilter struct {
	least int64
	words []uint64
	shift uint // of a hash, to pick a word; 0 in a bitmap
}

func (s *RuntimeFilter) place(x int64) (word, pattern uint64) {
	high, low := bits.Mul64(uint64(x), 0xe7037ed1a0b428db)
	hash := (high ^ low) * 0x9e3779b97f4a7c15
	return hash >> (s.shift & 63), 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}

// Mark returns, in dst's array, the set of the values that pass.
func (s *RuntimeFilter) Mark(dst vector.Mask, values []int64) vector.Mask {
	dst = vector.Resize(dst, vector.MaskWords(len(values)))
	for i := range dst {
		if run := values[64*i : min(64*i+64, len(values))]; s.shift == 0 {
			dst[i] = s.inBitmap(run)
		} else {
			dst[i] = s.inBloom(run)
		}
	}
	return dst
}

// inBitmap goes backwards, so that no bit needs a shift by a variable.
func (s *RuntimeFilter) inBitmap(run []int64) (passed uint64) {
	words, least := s.words, s.least
	for i := len(run) - 1; i >= 0; i-- {
		passed += passed
		if at := uint64(run[i] - least); at/64 < uint64(len(words)) {
			passed |= uint64(vector.Bit(words[at/64]&(1<<(at%64)) != 0))
		}
	}
	return passed
}

func (s *RuntimeFilter) inBloom(run []int64) (passed uint64) {
	for i := len(run) - 1; i >= 0; i-- {
		word, pattern := s.place(run[i])
		passed += passed + uint64(vector.Bit(s.words[word]&pattern == pattern))
	}
	return passed
}

// BitmapFilter passes least+i for each i in a mask, and nothing else.
func BitmapFilter(least int64, mask vector.Mask) *RuntimeFilter {
	return &RuntimeFilter{least: least, words: mask}
}

// BloomFilter passes the given values and about 1% of the rest. A value's bits share a word, so a test is one load.
func BloomFilter(values []int64) *RuntimeFilter {
	width := uint(bits.Len(uint(len(values)/4 + 1)))
	s := &RuntimeFilter{words: make([]uint64, 1<<width), shift: 64 - width}
	for _, x := range values {
		word, pattern := s.place(x)
		s.words[word] |= pattern
	}
	return s
}
