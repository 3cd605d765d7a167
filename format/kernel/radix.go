package kernel

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"example.com/tablefs/format/vector"
)

// TextPerWord leaves a word's last byte for the length, which tells "a" from "a\x00".
const TextPerWord = 7

// TextWord orders texts by their first TextPerWord bytes. Its last byte is above that number if there are more.
func TextWord(text []byte) uint64 {
	if cap(text) >= 8 {
		kept := ^(^uint64(0) >> (8 * uint(min(len(text), TextPerWord))))
		return binary.BigEndian.Uint64(text[:8])&kept | uint64(min(len(text), TextPerWord+1))
	}
	word := uint64(len(text))
	for i, b := range text {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}

// Radix holds the buffers of one goroutine's sorting.
type Radix struct {
	words []uint64
	rows  []uint32
}

// Sort sorts words and rows together, stably, starting from the highest bits in which the words differ.
func (r *Radix) Sort(rows []uint32, words []uint64) {
	const fewRows = 32
	if len(rows) <= fewRows {
		insertionSort(rows, words)
		return
	}
	if slices.IsSorted(words) {
		return
	}
	least := slices.Min(words)
	shift := max(0, bits.Len64(slices.Max(words)-least)-8)
	var next [256]uint32
	for _, word := range words {
		next[byte((word-least)>>shift)]++
	}
	var total uint32
	for digit, count := range next {
		next[digit], total = total, total+count
	}
	r.words, r.rows = vector.Resize(r.words, len(words)), vector.Resize(r.rows, len(rows))
	spareWords, spareRows := r.words, r.rows
	for i, word := range words {
		at := &next[byte((word-least)>>shift)]
		spareWords[*at], spareRows[*at] = word, rows[i]
		*at++
	}
	copy(words, spareWords)
	copy(rows, spareRows)
	var start uint32
	for _, end := range next {
		if shift > 0 && end-start > 1 {
			r.Sort(rows[start:end], words[start:end])
		}
		start = end
	}
}

// SortTexts sorts rows of v by their text, stably, a few bytes at a time: only
// those that tie are given their next few. It overwrites words, one for each row.
func (r *Radix) SortTexts(rows []uint32, words []uint64, v *vector.Vector) {
	r.sortTexts(rows, words, v, 0)
}

// sortTexts orders rows that share their first bytes.
func (r *Radix) sortTexts(rows []uint32, words []uint64, v *vector.Vector, shared int) {
	if len(rows) < 2 {
		return
	}
	for differ := uint64(0); differ == 0; shared += TextPerWord {
		for i, row := range rows {
			words[i] = TextWord(v.Bytes(int(row))[shared:])
			differ |= words[i] ^ words[0]
		}
		if differ == 0 && endsText(words[0]) {
			return
		}
	}
	r.Sort(rows, words)
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && words[end] == words[start] {
			end++
		}
		if end-start > 1 && !endsText(words[start]) {
			r.sortTexts(rows[start:end], words[start:end], v, shared)
		}
	}
}

func endsText(word uint64) bool { return byte(word) <= TextPerWord }

func insertionSort(rows []uint32, words []uint64) {
	for i := 1; i < len(rows); i++ {
		word, row, j := words[i], rows[i], i
		for ; j > 0 && words[j-1] > word; j-- {
			words[j], rows[j] = words[j-1], rows[j-1]
		}
		words[j], rows[j] = word, row
	}
}
