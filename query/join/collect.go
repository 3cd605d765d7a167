package join

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
)

// leastShare is what a join uses even if the budget has nothing to give, so that it never waits.
const leastShare = 64 << 10

// share is the most memory that one table may take. The cap keeps its text within reach of a Span.
func (s *spec) share() int64 { return max(leastShare, min(s.env.Memory.Limit()/2, 1<<31)) }

// collect reads the build side. It returns its chunks in order or, if they do not fit, leaves them in s.spill.
func (s *stream) collect(ctx context.Context) ([]chunk, error) {
	var (
		mu       sync.Mutex
		size     int64
		spilling atomic.Bool
		held     = make([][]chunk, work.Cores())
		pieces   = make([]exec.Pieces, work.Cores())
	)
	fits := func(cost int64) bool {
		mu.Lock()
		defer mu.Unlock()
		if size += cost; s.spill == nil && (size > s.share() || !s.memory.Cover(size)) {
			s.spill = newSpill(s.spec, &s.memory)
			spilling.Store(true)
		}
		return s.spill == nil
	}
	err := exec.Drain(ctx, s.input, func(ctx context.Context, worker, part int, batch *vector.Batch) error {
		return pieces[worker].EachOf(ctx, s.build.needed, batch, func(piece *vector.Batch) error {
			if spilling.Load() && len(held[worker]) == 0 {
				return s.spill.top.add(ctx, worker, part, piece, buildSide)
			}
			var cost int64
			if held[worker], cost = s.copyChunk(held[worker], part, piece); fits(cost) {
				return nil
			}
			return s.spillChunks(ctx, worker, &held[worker])
		})
	})
	if err != nil {
		return nil, err
	}
	if s.spill != nil {
		return nil, work.EachLong(ctx, len(held), func(ctx context.Context, _, worker int) error { return s.spillChunks(ctx, worker, &held[worker]) })
	}
	chunks := slices.Concat(held...)
	slices.SortStableFunc(chunks, func(a, b chunk) int { return a.part - b.part })
	return chunks, nil
}

func (s *stream) spillChunks(ctx context.Context, worker int, chunks *[]chunk) error {
	batch := vector.Batch{Columns: make([]*vector.Vector, s.env.Slots)}
	for _, c := range *chunks {
		for i, column := range s.build.needed {
			batch.Columns[column.Index] = &c.vectors[i]
		}
		batch.Rows = c.rows
		if err := s.spill.top.add(ctx, worker, c.part, &batch, buildSide); err != nil {
			return err
		}
	}
	*chunks = nil
	return nil
}
