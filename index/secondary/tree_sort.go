package secondary

import (
	"container/heap"
	"context"
	"errors"
	"slices"
	"sync"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/spill"
	"example.com/tablefs/internal/work"
)

// entrySorter sorts the entries of a column. Each worker gathers them until its share
// of the memory is full, and spills that as a sorted run. The runs are then merged.
type entrySorter struct {
	source *source
	share  float64

	mu       sync.Mutex
	gathered map[*worker]*gathered
	spilled  spill.File
	runs     []*spilledRun
}

type gathered struct {
	entries []entry
	bytes   float64
	err     error
}

// chunkEntries are sorted at a time, so that they fit the processor's cache.
const chunkEntries = 1 << 15

func newEntrySorter(s *source) *entrySorter {
	// The rest of the memory is for the slack of growing arrays, and for reading runs back.
	share := float64(s.Memory) * 2 / 3 / float64(len(s.workers))
	sorter := &entrySorter{source: s, share: share, gathered: map[*worker]*gathered{}, spilled: spill.File{Create: s.Scratch}}
	for i := range s.workers {
		sorter.gathered[&s.workers[i]] = new(gathered)
	}
	return sorter
}

func (t *entrySorter) collect(ctx context.Context) error {
	s := t.source
	err := s.scan(ctx, 0, s.pages(), func(w *worker, page int, v *vector.Vector) {
		g := t.gathered[w]
		for _, e := range w.entriesOf(v, s.span(page).Start) {
			if g.err != nil {
				return
			}
			if g.entries, g.bytes = append(g.entries, e.owned()), g.bytes+e.size(); g.bytes >= t.share {
				g.err = t.spill(ctx, g.entries)
				clear(g.entries)
				g.entries, g.bytes = g.entries[:0], 0
			}
		}
	}, nil)
	for _, g := range t.gathered {
		err = errors.Join(err, g.err)
	}
	return err
}

func (t *entrySorter) spill(ctx context.Context, entries []entry) error {
	var chunks []run
	for chunk := range slices.Chunk(entries, chunkEntries) {
		slices.SortFunc(chunk, compareEntries)
		chunks = append(chunks, &heldRun{chunk})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	written, err := writeRun(&t.spilled, func(emit func(entry) error) error { return merge(ctx, chunks, emit) })
	t.runs = append(t.runs, written)
	return err
}

// inOrder sorts what is still in memory on every core, and passes on all the entries.
func (t *entrySorter) inOrder(ctx context.Context, emit func(entry) error) error {
	var chunks [][]entry
	for _, g := range t.gathered {
		chunks = slices.AppendSeq(chunks, slices.Chunk(g.entries, chunkEntries))
	}
	runs := make([]run, len(chunks))
	err := work.Each(ctx, len(chunks), func(_, i int) error {
		slices.SortFunc(chunks[i], compareEntries)
		runs[i] = &heldRun{chunks[i]}
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range t.runs {
		runs = append(runs, r.open(&t.spilled, int(t.source.Memory/4)/len(t.runs)))
	}
	return merge(ctx, runs, emit)
}

func merge(ctx context.Context, runs []run, emit func(entry) error) error {
	var heads runHeap
	for _, r := range runs {
		if first, found, err := r.next(); err != nil {
			return err
		} else if found {
			heads = append(heads, runHead{first, r})
		}
	}
	heap.Init(&heads)
	for n := 0; len(heads) > 0; n++ {
		if n%chunkEntries == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := emit(heads[0].entry); err != nil {
			return err
		}
		next, found, err := heads[0].rest.next()
		if err != nil {
			return err
		}
		if heads[0].entry = next; found {
			heap.Fix(&heads, 0)
		} else {
			heap.Pop(&heads)
		}
	}
	return nil
}

type runHead struct {
	entry
	rest run
}

// runHeap orders sorted runs by their first entries.
type runHeap []runHead

func (h *runHeap) Len() int           { return len(*h) }
func (h *runHeap) Less(i, j int) bool { return compareEntries((*h)[i].entry, (*h)[j].entry) < 0 }
func (h *runHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(head any)      { *h = append(*h, head.(runHead)) }

func (h *runHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
