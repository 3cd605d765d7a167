package index

import "math/bits"

// Hidden marks the rows of a data file that a table does not show. A nil Hidden marks none.
type Hidden struct {
	Words []uint64 // bit row%64 of word row/64
	Count int64
}

// Has reports whether the row at a position of the file is hidden.
func (h *Hidden) Has(row int64) bool { return h != nil && h.Words[row/64]>>(row%64)&1 != 0 }

// CountIn counts the hidden rows from one position up to another.
func (h *Hidden) CountIn(from, to int64) (hidden int64) {
	for h != nil && from < to {
		width := min(64-from%64, to-from)
		hidden += int64(bits.OnesCount64(h.Words[from/64] >> (from % 64) << (64 - width)))
		from += width
	}
	return hidden
}

// Add hides a row.
func (h *Hidden) Add(row int64) {
	h.Words[row/64] |= 1 << (row % 64)
	h.Count++
}
