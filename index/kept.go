package index

import (
	"math/bits"

	"example.com/tablefs/format/vector"
)

// Kept is what pruning has not ruled out.
type Kept struct {
	// Units are segments, blocklets or pages.
	Units vector.Mask
	// Rows, unless nil, are the only rows of the blocklet that count within those pages.
	Rows vector.Mask

	unitRows, rows int
}

func none(n int) vector.Mask { return make(vector.Mask, vector.MaskWords(n)) }

func all(n int) vector.Mask {
	mask := none(n)
	mask.AddRange(0, n)
	return mask
}

// Word returns whether each of the 64 rows from start on is kept, given that its page is.
func (k *Kept) Word(start int) uint64 {
	if k.Rows == nil {
		return ^uint64(0)
	}
	var word uint64
	if i := start / 64; i < len(k.Rows) {
		if word = k.Rows[i] >> (start % 64); i+1 < len(k.Rows) {
			word |= k.Rows[i+1] << (64 - start%64)
		}
	}
	return word
}

// Count is the number of rows that are kept in a blocklet.
func (k *Kept) Count() int { return k.exactRows().Count() }

func (k *Kept) exactRows() vector.Mask {
	rows := none(k.rows)
	for _, page := range k.Units.Rows(nil) {
		start := int(page) * k.unitRows
		rows.AddRange(start, min(start+k.unitRows, k.rows))
	}
	if k.Rows != nil {
		rows.And(k.Rows)
	}
	return rows
}

func (k *Kept) add(other *Kept) {
	if k.Rows != nil || other.Rows != nil {
		k.Rows = k.exactRows()
		k.Rows.Or(other.exactRows())
	}
	k.Units.Or(other.Units)
}

// keepRows takes over a mask of rows, and drops the pages that are left with none.
func (k *Kept) keepRows(rows vector.Mask) {
	if k.Rows != nil {
		rows.And(k.Rows)
	}
	k.Rows = rows
	for _, page := range k.Units.Rows(nil) {
		if !k.anyRow(int(page)*k.unitRows, k.unitRows) {
			k.Units.Remove(int(page))
		}
	}
}

func (k *Kept) anyRow(start, n int) bool {
	for ; n > 0; start, n = start+64, n-64 {
		if k.Word(start)<<max(64-n, 0) != 0 {
			return true
		}
	}
	return false
}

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

// Cover makes room for a file's rows, unless there is some.
func (h *Hidden) Cover(rows int64) {
	if len(h.Words) == 0 {
		h.Words = make([]uint64, (rows+63)/64)
	}
}

// Add hides a row.
func (h *Hidden) Add(row int64) {
	h.Words[row/64] |= 1 << (row % 64)
	h.Count++
}
