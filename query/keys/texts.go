package keys

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"

	"example.com/tablefs/format/vector"
)

// A text column's word is the text's number plus one, or one of these.
const (
	nullText    = 0
	unknownText = -1
)

var textSeed = maphash.MakeSeed()

// texts numbers the distinct texts of one column.
type texts struct {
	slots slots
	ends  []int // the text of word w is data[ends[w-1]:ends[w]]
	data  []byte
}

func newTexts() *texts {
	t := &texts{ends: []int{0}}
	t.slots.reserve(1)
	return t
}

func (t *texts) text(word int64) []byte { return t.data[t.ends[word-1]:t.ends[word]] }
func (t *texts) bytes() int             { return 8*len(t.slots.entries) + 8*cap(t.ends) + cap(t.data) }

func (t *texts) word(text []byte, hash uint64, insert bool) int64 {
	at := t.slots.home(hash)
	for ; t.slots.entries[at] != 0; at = t.slots.after(at) {
		entry := t.slots.entries[at]
		if word := int64(uint32(entry)); (entry^hash)&tagBits == 0 && bytes.Equal(t.text(word), text) {
			return word
		}
	}
	if !insert {
		return unknownText
	}
	t.slots.entries[at] = entryOf(hash, len(t.ends)-1)
	t.data = push(t.data, text...)
	t.ends = push(t.ends, len(t.data))
	t.slots.reserve(len(t.ends))
	return int64(len(t.ends) - 1)
}

// fill gives a vector, which has its length, the texts of some words.
func (t *texts) fill(dst *vector.Vector, words []int64) {
	borrowed := uint64(len(t.data)) <= math.MaxUint32 // the reach of a span
	if borrowed {
		dst.Data = slices.Clip(t.data)
	}
	for i, word := range words {
		switch {
		case word == nullText:
			dst.Spans[i] = vector.Span{}
			dst.SetNull(i)
		case borrowed:
			dst.Spans[i] = vector.Span{Start: uint32(t.ends[word-1]), End: uint32(t.ends[word])}
		default:
			dst.SetBytes(i, t.text(word))
		}
	}
}

// words fills dst with the word of each row.
func (t *texts) words(dst []int64, v *vector.Vector, m *memo, s *Scratch, insert bool) {
	if m.serves(t, v) {
		t.codedWords(dst, v, m, s, insert)
	} else {
		t.plainWords(dst, v, s, insert)
	}
}

func (t *texts) plainWords(dst []int64, v *vector.Vector, s *Scratch, insert bool) {
	s.hashes = vector.Resize(s.hashes, len(dst))
	for i := range dst {
		s.hashes[i] = maphash.Bytes(textSeed, v.Bytes(i))
	}
	const cachedTexts = 1 << 13
	if len(t.ends) > cachedTexts {
		s.guesses = t.slots.guess(s.guesses, s.hashes)
		t.warm(s.guesses)
	}
	for i, hash := range s.hashes {
		if dst[i] = nullText; !v.IsNull(i) {
			dst[i] = t.word(v.Bytes(i), hash, insert)
		}
	}
}

// warm brings both ends of the texts that were guessed into the cache.
//
//go:noinline
func (t *texts) warm(guesses []uint32) (sum byte) {
	if len(t.data) == 0 {
		return 0
	}
	for _, guess := range guesses {
		word := max(guess, 1)
		sum += t.data[min(t.ends[word-1], len(t.data)-1)] + t.data[max(t.ends[word], 1)-1]
	}
	return sum
}
