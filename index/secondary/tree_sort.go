package secondary

import (
	"container/heap"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
)

// A column is sorted in rounds. Each reads it again and takes the entries of one
// range that fits in memory, so nothing is spilled: a column is far smaller, and
// faster to read, than its entries would be.
type round struct {
	after, through entry
	expected       int // entries
}

// samplesPerRound is enough to know a round's size to within a few percent.
const samplesPerRound = 512

// planRounds cuts the entries into ranges. It samples them by size, at random
// so that no pattern in the data can mislead it.
func planRounds(ctx context.Context, s *source) ([]round, error) {
	var (
		mu      sync.Mutex
		samples []entry
		// Small budgets take fewer samples, which would otherwise fill them.
		perRound = int(min(samplesPerRound, s.Memory>>10))
		gap      = float64(s.Memory) * 2 / 3 / float64(perRound)
	)
	err := s.scan(ctx, 0, s.pages(), func(w *worker, page int, v *vector.Vector) {
		random := rand.New(rand.NewPCG(mix(uint64(page)), 0))
		next := gap * random.ExpFloat64()
		for _, e := range w.entriesOf(v, s.span(page).Start) {
			for next -= e.size(); next < 0; next += gap * random.ExpFloat64() {
				mu.Lock()
				samples = append(samples, e.owned())
				mu.Unlock()
			}
		}
	}, nil)
	slices.SortFunc(samples, compareEntries)
	rounds := []round{{after: entry{row: -1}}}
	for i, sample := range samples {
		current := &rounds[len(rounds)-1]
		if current.expected += int(gap/sample.size()) + 1; (i+1)%perRound == 0 {
			current.through = sample
			rounds = append(rounds, round{after: sample})
		}
	}
	rounds[len(rounds)-1].through = entry{topKey, math.MaxInt64}
	return rounds, err
}

// collect puts a round's entries in the array of dst, in no order.
func (r round) collect(ctx context.Context, s *source, dst []entry) ([]entry, error) {
	var mu sync.Mutex
	dst = slices.Grow(dst[:0], int(min(int64(r.expected+r.expected/4), s.File.Rows())))
	err := s.scan(ctx, 0, s.pages(), func(w *worker, page int, v *vector.Vector) {
		entries := w.entriesOf(v, s.span(page).Start)
		kept := entries[:0]
		for _, e := range entries {
			if e.head-r.after.head <= r.through.head-r.after.head && compareEntries(e, r.after) > 0 && compareEntries(e, r.through) <= 0 {
				kept = append(kept, e.owned())
			}
		}
		mu.Lock()
		defer mu.Unlock()
		dst = append(dst, kept...)
	}, nil)
	return dst, err
}

// inOrder sorts runs of the entries on every core, and passes them on merged.
func inOrder(ctx context.Context, entries []entry, emit func(entry)) error {
	const runLength = 1 << 15
	runs := runHeap(slices.Collect(slices.Chunk(entries, runLength)))
	err := work.Each(ctx, len(runs), func(_, i int) error {
		slices.SortFunc(runs[i], compareEntries)
		return nil
	})
	if err != nil {
		return err
	}
	for heap.Init(&runs); len(runs) > 0; heap.Fix(&runs, 0) {
		emit(runs[0][0])
		if runs[0] = runs[0][1:]; len(runs[0]) == 0 {
			heap.Pop(&runs)
		}
	}
	return nil
}

// runHeap orders sorted runs by their first entries.
type runHeap [][]entry

func (h *runHeap) Len() int           { return len(*h) }
func (h *runHeap) Less(i, j int) bool { return compareEntries((*h)[i][0], (*h)[j][0]) < 0 }
func (h *runHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(run any)       { *h = append(*h, run.([]entry)) }

func (h *runHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
