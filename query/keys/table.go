package keys

import (
	"math"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Missing is what Find gives for a key that is not in the table.
const Missing = math.MaxUint32

// Table numbers keys from 0, in the order in which they first come. It copies what it
// keeps. Any number of goroutines may Find and read Keys while none inserts.
type Table struct {
	types   []types.Type
	texts   []*texts // nil for a column that is not text
	keys    words    // by number
	count   int
	slots   slots
	direct  direct // used instead of slots while it has an array
	scratch Scratch

	nullNumber uint32 // if the key is one text; Missing until a null comes
}

// words is keys as integers, by column and then row.
type words struct {
	values [][]int64
	marks  [][]int64 // as split gives them; a column's is empty while all are 0
	marked bool      // some column has marks
	wide   bool      // in a batch: some mark may be other than null's
}

// Scratch is one goroutine's working space for Find. The zero value is ready for use.
type Scratch struct {
	batch    words
	owned    [][]int64
	hashes   []uint64
	guesses  []uint32
	unmarked []int64
	memos    []memo        // by column
	entries  vector.Vector // of a dictionary, that its memo lacks
	found    []int64
	fresh    []uint32
}

// New returns an empty table of keys with these columns. With none, all rows have one key.
func New(columns []types.Type) *Table {
	n := len(columns)
	t := &Table{types: columns, texts: make([]*texts, n), keys: words{values: make([][]int64, n), marks: make([][]int64, n)}}
	for c, column := range columns {
		if column.IsText() {
			t.texts[c] = newTexts()
		}
	}
	t.direct, t.nullNumber = newDirect(n), Missing
	return t
}

// Len is the number of distinct keys.
func (t *Table) Len() int { return t.count }

// Bytes is the memory that the table holds. An Insert may double it.
func (t *Table) Bytes() int64 {
	n := 8*len(t.slots.entries) + 4*len(t.direct.numbers)
	for c, texts := range t.texts {
		if n += 8 * (cap(t.keys.values[c]) + cap(t.keys.marks[c])); texts != nil {
			n += texts.bytes()
		}
	}
	return int64(n)
}

// Reserve makes room for n keys in all, which saves growing step by step.
func (t *Table) Reserve(n int) {
	for c, values := range t.keys.values {
		t.keys.values[c] = slices.Grow(values, max(0, n-t.count))
	}
	if t.direct.numbers == nil && !t.isLoneText() {
		t.slots.reserve(n)
	}
}

// Insert returns, in dst's array, the number of each row's key, adding those that are new.
func (t *Table) Insert(dst []uint32, columns []*vector.Vector, rows int) []uint32 {
	if dst = vector.Resize(dst, rows); rows == 0 {
		return dst
	}
	s := &t.scratch
	t.reduce(s, columns, rows, true)
	if t.isLoneText() {
		t.insertLoneText(dst, s)
	} else if t.makeRoom(&s.batch, rows); t.direct.numbers != nil {
		t.insertDirect(dst, s)
	} else {
		t.search(dst, s, true)
	}
	return dst
}

// Find returns, in dst's array, the number of each row's key, or Missing.
func (t *Table) Find(dst []uint32, columns []*vector.Vector, rows int, s *Scratch) []uint32 {
	if dst = vector.Resize(dst, rows); t.count == 0 {
		for i := range dst {
			dst[i] = Missing
		}
		return dst
	}
	if t.reduce(s, columns, rows, false); t.isLoneText() {
		t.findLoneText(dst, s)
	} else if t.direct.numbers != nil {
		t.direct.find(dst, &s.batch, &s.found)
	} else {
		t.search(dst, s, false)
	}
	return dst
}

// Keys makes dst hold one column of the keys numbered from start up to end. -0 comes back as 0,
// and text may be borrowed from the table.
func (t *Table) Keys(dst *vector.Vector, column, start, end int) {
	dst.Reset(t.types[column], end-start)
	values := t.keys.values[column][start:end]
	if texts := t.texts[column]; texts != nil {
		texts.fill(dst, values)
		return
	}
	copy(dst.Ints, values)
	if marks := t.keys.marks[column]; len(marks) > 0 {
		for i, mark := range marks[start:end] {
			if mark == nullMark {
				dst.SetNull(i)
			} else if mark != 0 {
				dst.Set(i, types.Value{Int: values[i], High: mark})
			}
		}
	}
}

// reduce turns a batch into words, borrowing the vectors that already are.
func (t *Table) reduce(s *Scratch, columns []*vector.Vector, rows int, insert bool) {
	b, n := &s.batch, len(columns)
	b.values, b.marks, s.owned, b.marked = vector.Resize(b.values, n), vector.Resize(b.marks, n), vector.Resize(s.owned, n), false
	b.wide, s.memos = false, vector.Resize(s.memos, n)
	for c, v := range columns {
		b.marks[c], b.wide = b.marks[c][:0], b.wide || len(v.High) > 0
		if t.texts[c] == nil && len(v.High) == 0 && v.Type.Kind != types.Double && v.CountNulls() == 0 {
			b.values[c] = v.Ints[:rows]
			continue
		}
		s.owned[c] = vector.Resize(s.owned[c], rows)
		if b.values[c] = s.owned[c]; t.texts[c] != nil {
			t.texts[c].words(b.values[c], v, &s.memos[c], s, insert)
			continue
		}
		marks := vector.Resize(b.marks[c], rows)
		if b.marks[c] = marks[:0]; splitAll(b.values[c], marks, v) {
			b.marks[c], b.marked = marks, true
		}
	}
}

// splitAll is split for every row, and reports whether any has a mark.
func splitAll(values, marks []int64, v *vector.Vector) bool {
	var used int64
	if len(v.High) == 0 && v.Type.Kind != types.Double && len(v.Nulls) > 0 {
		// Nulls fall at random, so a branch would often be mispredicted.
		for i, null := range vector.Bits(v.Nulls)[:len(values)] {
			values[i], marks[i] = v.Ints[i]&(int64(null)-1), int64(null)*nullMark
			used |= marks[i]
		}
		return used != 0
	}
	for i := range values {
		values[i], marks[i] = split(v, i)
		used |= marks[i]
	}
	return used != 0
}

func (w *words) mark(column, row int) int64 {
	if len(w.marks[column]) == 0 {
		return 0
	}
	return w.marks[column][row]
}

// add stores a row of a batch as the next key.
func (t *Table) add(batch *words, row int) {
	for c, values := range batch.values {
		t.keys.values[c] = push(t.keys.values[c], values[row])
		if mark := batch.mark(c, row); mark != 0 || len(t.keys.marks[c]) > 0 {
			if len(t.keys.marks[c]) == 0 {
				t.keys.marks[c], t.keys.marked = make([]int64, t.count), true
			}
			t.keys.marks[c] = push(t.keys.marks[c], mark)
		}
	}
	t.count++
}

// addRows is add for several rows, a column at a time.
func (t *Table) addRows(batch *words, rows []uint32) {
	if len(rows) == 0 {
		return
	}
	for c, values := range batch.values {
		t.keys.values[c] = extended(t.keys.values[c], len(rows))
		vector.Gather(t.keys.values[c][t.count:], values, rows)
		if marks := batch.marks[c]; len(marks) > 0 || len(t.keys.marks[c]) > 0 {
			t.keys.marks[c], t.keys.marked = extended(t.keys.marks[c], t.count+len(rows)-len(t.keys.marks[c])), true
			vector.Gather(t.keys.marks[c][t.count:], marks, rows)
		}
	}
	t.count += len(rows)
}

// extended adds n zeros to an array that is never shortened. It doubles, as push does.
func extended(s []int64, n int) []int64 {
	if len(s)+n > cap(s) {
		s = append(make([]int64, 0, 2*len(s)+n), s...)
	}
	return s[:len(s)+n]
}
