package vector

import "math/bits"

// Mask is a set of rows, one bit to each.
type Mask []uint64

// MaskWords is the length of a mask over n rows.
func MaskWords(n int) int { return (n + 63) / 64 }

// Has reports whether a row is in the set.
func (m Mask) Has(row int) bool { return m[row/64]>>(row%64)&1 != 0 }

// Add puts a row in the set.
func (m Mask) Add(row int) { m[row/64] |= 1 << (row % 64) }

// Remove takes a row out of the set.
func (m Mask) Remove(row int) { m[row/64] &^= 1 << (row % 64) }

// AddRange puts the rows from start up to end in the set.
func (m Mask) AddRange(start, end int) {
	for start < end {
		n := min(end-start, 64-start%64)
		m[start/64] |= ^uint64(0) >> (64 - n) << (start % 64)
		start += n
	}
}

// And keeps the rows that are also in other.
func (m Mask) And(other Mask) {
	for i, word := range other[:len(m)] {
		m[i] &= word
	}
}

// AndNot removes the rows of other.
func (m Mask) AndNot(other Mask) {
	for i, word := range other[:len(m)] {
		m[i] &^= word
	}
}

// Or adds the rows of other.
func (m Mask) Or(other Mask) {
	for i, word := range other[:len(m)] {
		m[i] |= word
	}
}

// Count is the size of the set.
func (m Mask) Count() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// Empty reports whether the set has no row.
func (m Mask) Empty() bool {
	for _, word := range m {
		if word != 0 {
			return false
		}
	}
	return true
}

// Rows lists the set in order, in dst's array.
func (m Mask) Rows(dst []uint32) []uint32 {
	dst = Resize(dst, m.Count())
	n := 0
	for i, word := range m {
		for ; word != 0; word &= word - 1 {
			dst[n] = uint32(i*64 + bits.TrailingZeros64(word))
			n++
		}
	}
	return dst
}

// Bit is 1 or 0. It compiles without a branch, which random data would mispredict.
func Bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
