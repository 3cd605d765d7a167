package secondary

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/spill"
	"example.com/tablefs/internal/work"
)

// entrySorter sorts the entries of a column. Each worker gathers them until its share
// of the memory is full, and spills that as a sorted run. The runs are then merged.
type entrySorter struct {
	source   *source
	share    int
	gathered map[*worker]*gathered

	mu      sync.Mutex
	spilled spill.File
	runs    []*spilledRun
}

func newEntrySorter(s *source) *entrySorter {
	const mostShare = 1 << 30 // keeps a run's places and spans within 32 bits
	// The rest of the memory is for the slack of growing arrays, and for reading runs back.
	share := int(min(s.Memory/3*2/int64(len(s.workers)), mostShare))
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
		if g.heads == nil && !v.Type.IsText() { // how many texts fit depends on their length
			g.reserve(int(min(int64(t.share/gatheredEntryBytes+1), s.File.Rows())))
		}
		for _, e := range w.entriesOf(v, s.span(page).Start) {
			if g.err != nil {
				return
			}
			if g.add(e); g.size() >= t.share {
				g.err = t.spill(g.sorted())
				g.reset()
			}
		}
	}, nil)
	for _, g := range t.gathered {
		err = errors.Join(err, g.err)
	}
	return err
}

func (t *entrySorter) spill(sorted run) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	written, err := writeRun(&t.spilled, sorted)
	t.runs = append(t.runs, written)
	return err
}

// inOrder sorts what is still in memory on every core, and passes on all the entries.
// An entry's tail is valid only during that call.
func (t *entrySorter) inOrder(ctx context.Context, emit func(entry) error) error {
	held := slices.Collect(maps.Values(t.gathered))
	runs := make([]run, len(held))
	err := work.Each(ctx, len(held), func(_, i int) error {
		runs[i] = held[i].sorted()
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
		if batch, err := r.next(); err != nil {
			return err
		} else if len(batch) > 0 {
			heads = append(heads, &runHead{batch[0], batch[1:], r})
		}
	}
	for i := len(heads)/2 - 1; i >= 0; i-- {
		heads.sink(i)
	}
	for len(heads) > 0 {
		top := heads[0]
		err := emit(top.entry)
		if err == nil && len(top.batch) == 0 {
			if top.batch, err = top.rest.next(); ctx.Err() != nil {
				err = context.Cause(ctx)
			}
		}
		if err != nil {
			return err
		}
		if len(top.batch) > 0 {
			top.entry, top.batch = top.batch[0], top.batch[1:]
		} else {
			heads[0], heads = heads[len(heads)-1], heads[:len(heads)-1]
		}
		heads.sink(0)
	}
	return nil
}

type runHead struct {
	entry
	batch []entry
	rest  run
}

// runHeap orders sorted runs by their first entries. Unlike container/heap, it compares them without a call.
type runHeap []*runHead

func (h runHeap) sink(at int) {
	for child := 2*at + 1; child < len(h); at, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].before(&h[child].entry) {
			child++
		}
		if !h[child].before(&h[at].entry) {
			return
		}
		h[at], h[child] = h[child], h[at]
	}
}
