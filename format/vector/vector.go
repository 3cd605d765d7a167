// Package vector holds runs of values of one type, the unit in which rows are
// parsed, stored, filtered and printed.
package vector

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/types"
)

// Span locates one text value in a vector's Data.
type Span struct{ Start, End uint32 }

// Len is the value's length in bytes.
func (s Span) Len() int { return int(s.End - s.Start) }

// Vector is a run of values. The Ints entry of a null row is arbitrary; its
// span is empty or at least valid.
type Vector struct {
	Type  types.Type
	Nulls []bool // empty when no row is null

	Ints []int64 // every type but text
	High []int64 // as types.Value.High; empty when every value fits Ints

	Spans []Span
	Data  []byte // often borrowed from a file's block or page, so never written to
	owned []byte // the buffer behind Data when the vector holds its own text

	// Text that was read through a dictionary also says so, which lets work be
	// done once per entry: row i is row Codes[i] of Dictionary.
	Dictionary *Vector
	Codes      []int64

	serial uint64
}

var serials atomic.Uint64

// Seal promises that a dictionary stays as it is until its next Reset or Seal.
func (v *Vector) Seal() { v.serial = serials.Add(1) }

// Serial identifies the content of a sealed dictionary, so that work on its entries can outlast a batch. Any other has 0.
func (v *Vector) Serial() uint64 { return v.serial }

// Batch is a run of rows, a vector to each column.
type Batch struct {
	Rows    int
	Columns []*Vector
}

// Len is the number of rows.
func (v *Vector) Len() int {
	if v.Type.IsText() {
		return len(v.Spans)
	}
	return len(v.Ints)
}

// Reset makes v hold n rows of type t, none of them null, and keeps its
// buffers. The caller fills Ints, or Spans and Data; with n of 0 it may append.
func (v *Vector) Reset(t types.Type, n int) {
	v.Type, v.Data, v.owned, v.Dictionary, v.serial = t, nil, v.owned[:0], nil, 0
	v.Nulls, v.High, v.Ints, v.Spans = v.Nulls[:0], v.High[:0], v.Ints[:0], v.Spans[:0]
	if t.IsText() {
		v.Spans = Resize(v.Spans, n)
	} else {
		v.Ints = Resize(v.Ints, n)
	}
}

// Resize returns s with length n and arbitrary content, reusing its array if it can.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Reserve makes room for n more elements, at least doubling the array if it has to move. Unlike
// slices.Grow it does not write to the new room, so fresh memory that stays unused costs nothing.
func Reserve[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+n), s...)
}

// Zeroed is Resize with every element zero.
func Zeroed[T any](s []T, n int) []T {
	s = Resize(s, n)
	clear(s)
	return s
}

// IsNull reports whether row i is null.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// SetNull makes row i null.
func (v *Vector) SetNull(i int) {
	if len(v.Nulls) == 0 {
		v.Nulls = Zeroed(v.Nulls, v.Len())
	}
	v.Nulls[i] = true
}

// Bytes returns the text of row i without copying it.
func (v *Vector) Bytes(i int) []byte { return v.Data[v.Spans[i].Start:v.Spans[i].End] }

// Value returns row i.
func (v *Vector) Value(i int) types.Value {
	switch {
	case v.IsNull(i):
		return types.NullValue
	case v.Type.IsText():
		return types.Value{Text: string(v.Bytes(i))}
	case len(v.High) > 0:
		return types.Value{Int: v.Ints[i], High: v.High[i]}
	}
	return types.Value{Int: v.Ints[i]}
}

// Set stores row i. Text is copied, so it must not be mixed with borrowed Data.
func (v *Vector) Set(i int, value types.Value) {
	if value.Null {
		v.SetNull(i)
	} else if len(v.Nulls) > 0 {
		v.Nulls[i] = false
	}
	if v.Type.IsText() {
		v.setOwned(i, append(v.owned, value.Text...))
		return
	}
	v.Ints[i] = value.Int
	if value.High != 0 && len(v.High) == 0 {
		v.High = Zeroed(v.High, len(v.Ints))
	}
	if len(v.High) > 0 {
		v.High[i] = value.High
	}
}

// SetBytes is Set for text that is not null.
func (v *Vector) SetBytes(i int, text []byte) { v.setOwned(i, append(v.owned, text...)) }

func (v *Vector) setOwned(i int, extended []byte) {
	v.Spans[i] = Span{uint32(len(v.owned)), uint32(len(extended))}
	v.owned, v.Data = extended, extended
}

// Append adds a row.
func (v *Vector) Append(value types.Value) {
	if v.Type.IsText() {
		v.Spans = append(v.Spans, Span{})
	} else {
		v.Ints = append(v.Ints, 0)
	}
	if len(v.Nulls) > 0 {
		v.Nulls = append(v.Nulls, false)
	}
	if len(v.High) > 0 {
		v.High = append(v.High, 0)
	}
	v.Set(v.Len()-1, value)
}

// Of returns a vector of the given values.
func Of(t types.Type, values ...types.Value) *Vector {
	v := &Vector{Type: t}
	for _, value := range values {
		v.Append(value)
	}
	return v
}

// Fill makes v hold one value n times.
func (v *Vector) Fill(t types.Type, value types.Value, n int) {
	v.Reset(t, n)
	if n > 0 {
		v.Set(0, value)
	}
	repeatFirst(v.Nulls)
	repeatFirst(v.Ints)
	repeatFirst(v.High)
	repeatFirst(v.Spans)
}

func repeatFirst[T any](s []T) {
	for done := 1; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

// Copy makes v hold the rows of src, whose text and dictionary it borrows.
func (v *Vector) Copy(src *Vector) {
	v.Reset(src.Type, 0)
	v.Data, v.Spans = src.Data, append(v.Spans, src.Spans...)
	v.Nulls, v.Ints, v.High = append(v.Nulls, src.Nulls...), append(v.Ints, src.Ints...), append(v.High, src.High...)
	if v.Dictionary = src.Dictionary; v.Dictionary != nil {
		v.Codes = append(v.Codes[:0], src.Codes...)
	}
}

// Take makes v hold the given rows of src, whose text it borrows.
func (v *Vector) Take(src *Vector, rows []uint32) {
	v.Type, v.Data, v.Dictionary = src.Type, src.Data, nil
	v.Nulls = Gather(v.Nulls, src.Nulls, rows)
	v.Ints = Gather(v.Ints, src.Ints, rows)
	v.High = Gather(v.High, src.High, rows)
	v.Spans = Gather(v.Spans, src.Spans, rows)
}

// Gather returns the given rows of src in dst's array. An empty src, which in a
// vector stands for an absent part, gives an empty result.
func Gather[T any](dst, src []T, rows []uint32) []T {
	if len(src) == 0 {
		return dst[:0]
	}
	dst = Resize(dst, len(rows))
	for i, row := range rows {
		dst[i] = src[row]
	}
	return dst
}

// CountNulls is the number of null rows.
func (v *Vector) CountNulls() int { return bytes.Count(unsafecast.Slice[byte](v.Nulls), []byte{1}) }

// AllNull reports whether there are rows, and all are null.
func (v *Vector) AllNull() bool {
	return len(v.Nulls) > 0 && v.Nulls[0] && bytes.IndexByte(Bits(v.Nulls), 0) < 0
}

// Bits views flags as 0s and 1s. Nulls often fall at random, where arithmetic is far cheaper than a branch.
func Bits(flags []bool) []byte { return unsafecast.Slice[byte](flags) }

// FlagWord packs the first 64 flags, or all if there are fewer, low bit first.
func FlagWord(flags []bool) (word uint64) {
	bits, i := Bits(flags[:min(len(flags), 64)]), 0
	for ; i+8 <= len(bits); i += 8 {
		word |= binary.LittleEndian.Uint64(bits[i:i+8]) * 0x0102040810204080 >> 56 << (i % 64)
	}
	for ; i < len(bits); i++ {
		word |= uint64(bits[i]) << (i % 64)
	}
	return word
}

// AllTrue returns n flags that are set, in dst's array.
func AllTrue(dst []bool, n int) []bool {
	if dst = Resize(dst, n); n > 0 {
		dst[0] = true
		repeatFirst(dst)
	}
	return dst
}

// AppendPresent appends the rows that are not null.
func AppendPresent(rows []uint32, nulls []bool) []uint32 {
	for first := 0; first < len(nulls); first += 64 {
		for rest := ^FlagWord(nulls[first:]) & (1<<min(len(nulls)-first, 64) - 1); rest != 0; rest &= rest - 1 {
			rows = append(rows, uint32(first+bits.TrailingZeros64(rest)))
		}
	}
	return rows
}
