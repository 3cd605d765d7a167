package exec

import (
	"cmp"
	"container/heap"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/work"
)

// Ranking finds the first few rows in some order. Each worker has a heap, and all
// share the best cutoff that any has reached. Rows may be offered in any order.
type Ranking struct {
	keys   []SortKey
	size   int
	heaps  []rankHeap
	cutoff atomic.Pointer[Ranked]
	text   atomic.Int64 // bytes, of all the rows that are held
}

// Position is a row's place in the input, which settles ties.
type Position struct{ Part, Row int }

// Compare orders two positions.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Part, other.Part), cmp.Compare(p.Row, other.Row))
}

// Ranked is a row: its keys, and then any other values that were offered.
type Ranked struct {
	Values Row
	Position
	text    int64
	pending int // its row in the current batch, from 1, while it has only its keys
}

// NewRanking prepares to find the rows of a sort for which Ranks holds.
func NewRanking(order Order) *Ranking {
	r := &Ranking{keys: order.Keys, size: int(order.Top), heaps: make([]rankHeap, work.Cores())}
	for i := range r.heaps {
		r.heaps[i].ranking = r
	}
	return r
}

// Cutoff returns a row that every winner precedes or is, or nil if there is none yet.
func (r *Ranking) Cutoff() *Ranked { return r.cutoff.Load() }

// CompareKey orders two values of one key.
func CompareKey(key SortKey, a, b types.Value) int {
	order := types.Compare(a, b)
	switch {
	case order == 0:
	case a.Null || b.Null:
		if key.NullsFirst {
			return -order
		}
	case a.Int+b.Int == types.NegativeZeroKey && a.Int*b.Int == 0 && key.Expr.Type().Kind == types.Double:
		return 0
	case key.Descending:
		return -order
	}
	return order
}

func (r *Ranking) compare(a, b *Ranked) int {
	for k, key := range r.keys {
		if order := CompareKey(key, a.Values[k], b.Values[k]); order != 0 {
			return order
		}
	}
	return a.Compare(b.Position)
}

// errLongRows says that the first rows take too much memory, so that all must be sorted.
var errLongRows = errors.New("the rows are too long to rank")

// Hold counts the text of a row that the caller is about to copy.
func (r *Ranking) Hold(vectors []*vector.Vector, row int) error { return r.hold(textOf(vectors, row)) }

func (r *Ranking) hold(text int64) error {
	if text != 0 && r.text.Add(text) > int64(limits.Row.Bytes()/2) {
		return errLongRows
	}
	return nil
}

func textOf(vectors []*vector.Vector, row int) (bytes int64) {
	for _, v := range vectors {
		bytes += int64(v.TextBytes(row, row+1))
	}
	return bytes
}

// Offer enters the rows of some vectors, which are the keys and then any others.
// Row i lies at first plus offsets[i], or plus i if offsets is nil.
func (r *Ranking) Offer(worker int, vectors []*vector.Vector, first Position, offsets []uint32) error {
	h := &r.heaps[worker]
	h.entered = h.entered[:0]
	cutoff := r.Cutoff()
	bar := r.barOf(cutoff)
	for i := range vectors[0].Len() {
		if bar.excludes(vectors[0], i) {
			continue
		}
		if h.spare == nil {
			h.spare = &Ranked{Values: make(Row, len(vectors))}
		}
		row := h.spare
		if row.Position, row.pending = (Position{first.Part, first.Row + i}), i+1; offsets != nil {
			row.Row = first.Row + int(offsets[i])
		}
		text := textOf(vectors, i)
		if err := r.hold(text - row.text); err != nil {
			return err
		}
		row.text = text
		for k := range r.keys {
			row.Values[k] = vectors[k].Value(i)
		}
		if (cutoff == nil || r.compare(row, cutoff) < 0) && h.enter() {
			if cutoff == nil || r.compare(h.rows[0], cutoff) < 0 {
				bar = r.barOf(h.rows[0])
			}
		}
	}
	h.complete(vectors)
	return nil
}

// bar rules out most rows by their first key alone, without making a Value.
type bar struct {
	lowest, highest int64
	text            string
	side            int // 1 or -1 if text above or below is out
	nullsOut        bool
}

func (r *Ranking) barOf(cutoff *Ranked) bar {
	b := bar{lowest: math.MinInt64, highest: math.MaxInt64}
	if cutoff == nil {
		return b
	}
	key, value := r.keys[0], cutoff.Values[0]
	if value.Null || value.High != 0 {
		return b
	}
	b.text, b.nullsOut = value.Text, !key.NullsFirst
	if b.lowest, b.highest = ZeroRange(key, value.Int); key.Descending {
		b.highest, b.side = math.MaxInt64, -1
	} else {
		b.lowest, b.side = math.MinInt64, 1
	}
	return b
}

// ZeroRange returns the least and the greatest integer that tie with x: both zeros of a DOUBLE do.
func ZeroRange(key SortKey, x int64) (least, greatest int64) {
	if (x == 0 || x == types.NegativeZeroKey) && key.Expr.Type().Kind == types.Double {
		return types.NegativeZeroKey, 0
	}
	return x, x
}

func (b *bar) excludes(v *vector.Vector, i int) bool {
	switch {
	case v.IsNull(i):
		return b.nullsOut
	case len(v.Ints) > 0:
		return (v.Ints[i] < b.lowest || v.Ints[i] > b.highest) && (len(v.High) == 0 || v.High[i] == 0)
	}
	return b.side > 0 && string(v.Bytes(i)) > b.text || b.side < 0 && string(v.Bytes(i)) < b.text
}

// Winners returns the first rows, in order.
func (r *Ranking) Winners() (winners []*Ranked) {
	for i := range r.heaps {
		winners = append(winners, r.heaps[i].rows...)
	}
	slices.SortFunc(winners, r.compare)
	return winners[:min(len(winners), r.size)]
}

// rankHeap has its worst row first.
type rankHeap struct {
	ranking *Ranking
	rows    []*Ranked
	spare   *Ranked
	entered []*Ranked // during the current batch
}

func (h *rankHeap) Len() int           { return len(h.rows) }
func (h *rankHeap) Less(i, j int) bool { return h.ranking.compare(h.rows[i], h.rows[j]) > 0 }
func (h *rankHeap) Swap(i, j int)      { h.rows[i], h.rows[j] = h.rows[j], h.rows[i] }
func (h *rankHeap) Push(row any)       { h.rows = append(h.rows, row.(*Ranked)) }

func (h *rankHeap) Pop() any {
	last := h.rows[len(h.rows)-1]
	h.rows = h.rows[:len(h.rows)-1]
	return last
}

// enter adds the spare row if it is good enough, and reports whether it did and the heap is full.
func (h *rankHeap) enter() bool {
	row := h.spare
	switch {
	case len(h.rows) < h.ranking.size:
		h.spare = nil
		heap.Push(h, row)
	case h.ranking.compare(row, h.rows[0]) < 0:
		h.spare, h.rows[0] = h.rows[0], row
		heap.Fix(h, 0)
	default:
		return false
	}
	h.entered = append(h.entered, row)
	return len(h.rows) == h.ranking.size
}

// complete copies the other values of the rows that outlasted their batch, and shares the cutoff.
func (h *rankHeap) complete(vectors []*vector.Vector) {
	r := h.ranking
	for _, row := range h.entered {
		for c := len(r.keys); c < len(vectors) && row.pending > 0; c++ {
			row.Values[c] = vectors[c].Value(row.pending - 1)
		}
		row.pending = 0
	}
	if len(h.entered) == 0 || len(h.rows) < r.size {
		return
	}
	worst := &Ranked{Values: slices.Clone(h.rows[0].Values[:len(r.keys)]), Position: h.rows[0].Position}
	for {
		if old := r.Cutoff(); old != nil && r.compare(old, worst) <= 0 || r.cutoff.CompareAndSwap(old, worst) {
			return
		}
	}
}
