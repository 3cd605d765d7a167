package secondary

import (
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

// gathered is entries in memory, which arrive in the order of their rows. It holds
// them as arrays without pointers, which a radix sort and the collector both favour.
type gathered struct {
	heads []uint64 // once sorted, in that order; the rest stay as they arrived
	rows  []int64
	tails vector.Vector
	order []uint32
	radix kernel.Radix
	err   error
}

// gatheredEntryBytes is a head, a row, a span and a place in the order, and the sort's copy of two of them.
const gatheredEntryBytes = 8 + 8 + 8 + 4 + 8 + 4

func (g *gathered) reserve(entries int) {
	g.heads, g.rows, g.tails.Spans = make([]uint64, 0, entries), make([]int64, 0, entries), make([]vector.Span, 0, entries)
}

func (g *gathered) add(e entry) {
	start := len(g.tails.Data)
	g.heads, g.rows, g.tails.Data = append(g.heads, e.head), append(g.rows, e.row), append(g.tails.Data, e.tail...)
	g.tails.Spans = append(g.tails.Spans, vector.Span{Start: uint32(start), End: uint32(len(g.tails.Data))})
}

func (g *gathered) size() int { return len(g.heads)*gatheredEntryBytes + len(g.tails.Data) }

func (g *gathered) reset() {
	g.heads, g.rows, g.tails.Spans, g.tails.Data = g.heads[:0], g.rows[:0], g.tails.Spans[:0], g.tails.Data[:0]
}

// sorted returns a run that is valid until the next reset. The sorts are stable, so equal keys stay in the order of their rows.
func (g *gathered) sorted() run {
	g.order = vector.Resize(g.order, len(g.heads))
	for i := range g.order {
		g.order[i] = uint32(i)
	}
	g.radix.Sort(g.order, g.heads)
	for start, end := 0, 0; len(g.tails.Data) > 0 && start < len(g.heads); start = end {
		head := g.heads[start]
		for end < len(g.heads) && g.heads[end] == head {
			end++
		}
		tied := g.heads[start:end]
		g.radix.SortTexts(g.order[start:end], tied, &g.tails)
		for i := range tied {
			tied[i] = head
		}
	}
	return &heldRun{gathered: g}
}

type heldRun struct {
	*gathered
	given int
	batch [batchEntries]entry
}

func (r *heldRun) next() ([]entry, error) {
	batch := r.batch[:min(batchEntries, len(r.order)-r.given)]
	for i := range batch {
		at := r.order[r.given+i]
		batch[i].head, batch[i].row = r.heads[r.given+i], r.rows[at]
		if len(r.tails.Data) > 0 {
			batch[i].tail = borrowed(r.tails.Bytes(int(at)))
		}
	}
	r.given += len(batch)
	return batch, nil
}
