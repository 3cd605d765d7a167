package sorter

import (
	"bytes"
	"cmp"
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// ordering sorts row numbers. A key is normalised one word at a time into unsigned integers
// that order as it does, and only the rows that tie on a word are given the next.
type ordering struct {
	keys    []Key
	columns []Column // one for each key

	words     []uint64
	spareRows []uint32
	radix     kernel.Radix
}

// Text that ties on this many words is compared whole.
const deepestWord = 32

func (o *ordering) sort(rows []uint32) {
	n := len(rows)
	o.words, o.spareRows = vector.Resize(o.words, n), vector.Resize(o.spareRows, n)
	o.byKey(rows, o.words, 0)
}

// byKey sorts rows that tie on the keys before k.
func (o *ordering) byKey(rows []uint32, words []uint64, k int) {
	if k == len(o.keys) || len(rows) < 2 {
		return
	}
	n := len(rows)
	if nulls := o.columns[k].values.Nulls; len(nulls) > 0 {
		last := o.spareRows[:0]
		n = 0
		for _, row := range rows {
			if nulls[row] {
				last = append(last, row)
			} else {
				rows[n] = row
				n++
			}
		}
		copy(rows[n:], last)
		o.byKey(rows[n:], words[n:], k+1)
	}
	o.byWord(rows[:n], words[:n], k, 0)
}

// byWord sorts rows that also tie on the words of key k before depth.
func (o *ordering) byWord(rows []uint32, words []uint64, k, depth int) {
	if depth == deepestWord {
		slices.SortStableFunc(rows, func(a, b uint32) int { return compare(o.keys[k:], o.columns[k:], a, o.columns[k:], b) })
		return
	}
	v, flip := &o.columns[k].values, uint64(0)
	if o.keys[k].Descending {
		flip = ^flip
	}
	normalise(words, v, rows, depth, flip)
	o.radix.Sort(rows, words)
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && words[end] == words[start] {
			end++
		}
		switch {
		case end-start == 1:
		case v.Type.IsText() && byte(words[start]^flip) > kernel.TextPerWord, len(v.High) > 0 && depth == 0:
			o.byWord(rows[start:end], words[start:end], k, depth+1)
		default:
			o.byKey(rows[start:end], words[start:end], k+1)
		}
	}
}

func normalise(words []uint64, v *vector.Vector, rows []uint32, depth int, flip uint64) {
	const sign = 1 << 63
	switch {
	case v.Type.IsText():
		for i, row := range rows {
			words[i] = kernel.TextWord(v.Bytes(int(row))[depth*kernel.TextPerWord:]) ^ flip
		}
	case len(v.High) > 0 && depth == 0:
		for i, row := range rows {
			words[i] = uint64(v.High[row]) ^ sign ^ flip
		}
	default:
		for i, row := range rows {
			words[i] = uint64(low(v, row)) ^ sign ^ flip
		}
	}
}

func low(v *vector.Vector, row uint32) int64 {
	if x := v.Ints[row]; x != types.NegativeZeroKey || v.Type.Kind != types.Double {
		return x
	}
	return 0
}

func high(v *vector.Vector, row uint32) int64 {
	if len(v.High) == 0 {
		return 0
	}
	return v.High[row]
}

// compare orders row i of some key columns and row j of others.
func compare(keys []Key, these []Column, i uint32, those []Column, j uint32) int {
	for k, key := range keys {
		a, b := &these[k].values, &those[k].values
		var order int
		switch aNull, bNull := a.IsNull(int(i)), b.IsNull(int(j)); {
		case aNull && bNull:
		case aNull:
			return 1
		case bNull:
			return -1
		case a.Type.IsText():
			order = bytes.Compare(a.Bytes(int(i)), b.Bytes(int(j)))
		default:
			order = cmp.Or(cmp.Compare(high(a, i), high(b, j)), cmp.Compare(low(a, i), low(b, j)))
		}
		if key.Descending {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}
