package format

import (
	"encoding/binary"
	"math"
	"slices"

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
	// Cut says that a key was cut, so that only the rows have it whole.
	Cut bool
}

// Arrange records how the rows are ordered. It comes before the first blocklet, and each blocklet then needs a Place.
func (w *Writer) Arrange(a Arrangement) { w.arrangement = a }

// Place records the placement of the blocklet just written, given its whole keys.
func (w *Writer) Place(p Placement) {
	blocklet, columns := len(w.blocklets)-1, w.arrangement.SortColumns
	if blocklet == 0 || p.Bucket != w.last.Bucket || CompareKeys(columns, w.last.End, p.Start) > 0 {
		w.runs = append(w.runs, blocklet)
	}
	w.last = Placement{Bucket: p.Bucket, End: slices.Clone(p.End)}
	entry := appendKey(appendKey(wire.AppendCount(nil, p.Bucket), p.Start, columns, false), p.End, columns, true)
	cut := slices.ContainsFunc(slices.Concat(p.Start, p.End), func(v types.Value) bool { return len(v.Text) > longestBound })
	w.placements.add(blocklet, append(entry, byte(types.BoolValue(cut).Int)))
}

// CompareKeys orders two keys by the leading columns that both have.
func CompareKeys(columns []KeyColumn, a, b []types.Value) int {
	for i := range min(len(a), len(b)) {
		x, y := a[i], b[i]
		x.Int, y.Int = withoutNegativeZero(columns[i].Type, x.Int), withoutNegativeZero(columns[i].Type, y.Int)
		if order := types.Compare(x, y); order != 0 {
			return order
		}
	}
	return 0
}

// Runs yields each stretch of blocklets, from start up to end, that are of one
// bucket and in key order. A file that is not arranged has none.
func (f *File) Runs(yield func(start, end int) bool) {
	for i := 1; i < len(f.runs) && yield(f.runs[i-1], f.runs[i]); i++ {
	}
}

// Arrangement says how the file's rows are ordered.
func (f *File) Arrangement() Arrangement { return f.arrangement }

// Placement parses one blocklet's placement, in constant time. It is zero in a file that is not arranged.
func (f *File) Placement(blocklet int) (Placement, error) {
	if f.arrangement.isZero() {
		return Placement{}, nil
	}
	r, err := f.entry(&f.placements, blocklet)
	if err != nil {
		return Placement{}, err
	}
	p := Placement{Bucket: r.Count(max(f.arrangement.Buckets.Count-1, 0))}
	p.Start, p.End = parseKey(&r, f.arrangement.SortColumns), parseKey(&r, f.arrangement.SortColumns)
	if p.Cut = r.Byte() != 0; !r.Done() {
		return Placement{}, f.damaged("the keys of blocklet %d are malformed", blocklet)
	}
	return p, nil
}

func (a *Arrangement) isZero() bool { return len(a.SortColumns) == 0 && len(a.Buckets.Columns) == 0 }

func (w *Writer) appendArrangement(dst []byte) ([]byte, error) {
	a := &w.arrangement
	dst = appendKeyColumns(appendKeyColumns(dst, a.SortColumns), a.Buckets.Columns)
	if a.isZero() {
		return dst, nil
	}
	dst = wire.AppendCount(wire.AppendCount(dst, a.Buckets.Count), len(w.runs))
	for _, start := range w.runs {
		dst = wire.AppendCount(dst, start)
	}
	return w.appendRoot(dst, &w.placements)
}

func (f *File) parseArrangement(r *wire.Reader) {
	a := &f.arrangement
	if a.SortColumns, a.Buckets.Columns = parseKeyColumns(r), parseKeyColumns(r); a.isZero() {
		return
	}
	a.Buckets.Count = r.Count(math.MaxInt32)
	r.Require((a.Buckets.Count > 0) == (len(a.Buckets.Columns) > 0))
	for i := range r.Count(f.Blocklets()) {
		f.runs = append(f.runs, r.Count(f.Blocklets()-1))
		r.Require(i == 0 || f.runs[i] > f.runs[i-1])
	}
	f.runs = append(f.runs, f.Blocklets())
	r.Require(f.runs[0] == 0)
	f.placements.parse(r, f)
}

func appendKeyColumns(dst []byte, columns []KeyColumn) []byte {
	dst = wire.AppendCount(dst, len(columns))
	for _, c := range columns {
		dst = c.Type.AppendTo(binary.AppendUvarint(dst, uint64(c.ID)))
	}
	return dst
}

func parseKeyColumns(r *wire.Reader) (columns []KeyColumn) {
	for range r.Count(r.Len() / 4) {
		c := KeyColumn{types.ColumnID(r.Count(math.MaxUint32)), types.ReadType(r)}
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
