package format

import (
	"encoding/binary"
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/wire"
)

// Arrangement says how a file's rows were put in order. The zero value is the order of arrival.
type Arrangement struct {
	// SortColumns order the rows of every blocklet: ascending as by types.Compare,
	// so with nulls last, except that the DOUBLE -0 counts as 0.
	SortColumns []KeyColumn
	Buckets     Buckets
}

// KeyColumn is a column with the type under which it was sorted or hashed. All its chunks in the file have that type.
type KeyColumn struct {
	ID   types.ColumnID
	Type types.Type
}

// Placement is where a blocklet lies in its file's arrangement. Blocklets need not
// follow each other in key order: each bucket and each sorted batch starts anew.
type Placement struct {
	Bucket int
	// Start and End are the keys of the first and the last row, with 0 for -0. Long text
	// is cut to a bound, below it in Start and above it in End, and ends the key early;
	// the columns that a key lacks are unbounded.
	Start, End []types.Value
}

// Arrange records how the rows are ordered. It comes before the first blocklet, and each blocklet then needs a Place.
func (w *Writer) Arrange(a Arrangement) { w.arrangement = a }

// Place records the placement of the blocklet just written, given its whole keys.
func (w *Writer) Place(p Placement) {
	entry := appendKey(appendKey(wire.AppendCount(nil, p.Bucket), p.Start, w.arrangement.SortColumns, false), p.End, w.arrangement.SortColumns, true)
	w.placements.entries = append(w.placements.entries, entry...)
	w.placements.ends = append(w.placements.ends, uint32(len(w.placements.entries)))
}

// Arrangement says how the file's rows are ordered.
func (f *File) Arrangement() Arrangement { return f.arrangement }

// Placement parses one blocklet's placement, in constant time. It is zero in a file that is not arranged.
func (f *File) Placement(blocklet int) (Placement, error) {
	if f.arrangement.isZero() {
		return Placement{}, nil
	}
	r := f.placements.entry(blocklet)
	p := Placement{Bucket: r.Count(max(f.arrangement.Buckets.Count-1, 0))}
	p.Start, p.End = parseKey(&r, f.arrangement.SortColumns), parseKey(&r, f.arrangement.SortColumns)
	if !r.Done() {
		return Placement{}, f.damaged("the keys of blocklet %d are malformed", blocklet)
	}
	return p, nil
}

func (a *Arrangement) isZero() bool { return len(a.SortColumns) == 0 && len(a.Buckets.Columns) == 0 }

func (w *Writer) appendArrangement(dst []byte) []byte {
	a := &w.arrangement
	dst = appendKeyColumns(appendKeyColumns(dst, a.SortColumns), a.Buckets.Columns)
	if a.isZero() {
		return dst
	}
	return w.placements.appendTo(wire.AppendCount(dst, a.Buckets.Count), len(w.blocklets))
}

func (f *File) parseArrangement(r *wire.Reader) {
	a := &f.arrangement
	if a.SortColumns, a.Buckets.Columns = parseKeyColumns(r), parseKeyColumns(r); a.isZero() {
		return
	}
	a.Buckets.Count = r.Count(math.MaxInt32)
	r.Require((a.Buckets.Count > 0) == (len(a.Buckets.Columns) > 0))
	f.placements.ends, f.placements.entries = r.Bytes(4*f.Blocklets()), r.Sized()
}

func appendKeyColumns(dst []byte, columns []KeyColumn) []byte {
	dst = wire.AppendCount(dst, len(columns))
	for _, c := range columns {
		dst = append(binary.AppendUvarint(dst, uint64(c.ID)), byte(c.Type.Kind), c.Type.Precision, c.Type.Scale)
	}
	return dst
}

func parseKeyColumns(r *wire.Reader) (columns []KeyColumn) {
	for range r.Count(r.Len() / 4) {
		c := KeyColumn{types.ColumnID(r.Count(math.MaxUint32)), types.Type{Kind: types.Kind(r.Byte()), Precision: r.Byte(), Scale: r.Byte()}}
		r.Require(c.Type.Valid())
		columns = append(columns, c)
	}
	return columns
}

func appendKey(dst []byte, key []types.Value, columns []KeyColumn, isEnd bool) []byte {
	var values []byte
	n := 0
	for cut := false; n < len(key) && !cut; n++ {
		value, t := key[n], columns[n].Type
		switch values = append(values, byte(types.BoolValue(value.Null).Int)); {
		case value.Null:
		case t.IsText():
			var bounds Stats
			bounds.setTextBounds([]byte(value.Text), []byte(value.Text))
			if value, cut = bounds.Min, bounds.Loose; isEnd {
				value = bounds.Max
			}
			values = wire.AppendSized(values, value.Text)
		default:
			values = binary.AppendVarint(binary.AppendVarint(values, withoutNegativeZero(t, value.Int)), value.High)
		}
	}
	return append(wire.AppendCount(dst, n), values...)
}

func parseKey(r *wire.Reader, columns []KeyColumn) []types.Value {
	key := make([]types.Value, r.Count(len(columns)))
	for i := range key {
		switch {
		case r.Byte() != 0:
			key[i] = types.NullValue
		case columns[i].Type.IsText():
			key[i].Text = string(r.Sized())
		default:
			key[i].Int, key[i].High = r.Varint(), r.Varint()
		}
	}
	return key
}

func withoutNegativeZero(t types.Type, x int64) int64 {
	if t.Kind == types.Double && x == types.NegativeZeroKey {
		return 0
	}
	return x
}
