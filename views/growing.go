package views

import (
	"context"
	"io"
	"sync"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

// rereadBytes is at least how far back the reader of a growing file can go.
const rereadBytes = 16 << 20

// growing holds what has been added to a file since it was opened, but for what was read long ago.
type growing struct {
	job    *job.Job
	budget *memory.Budget
	adding chan struct{} // a lock that a caller can give up on

	mu             sync.RWMutex
	older, newer   *scratch.Stream
	middle, length int64 // where newer starts, and where its final bytes end
}

func newGrowing(j *job.Job, budget *memory.Budget) *growing {
	g := &growing{job: j, budget: budget, adding: make(chan struct{}, 1)}
	g.older, g.newer = newStream(g.job, g.budget), newStream(g.job, g.budget)
	return g
}

func (g *growing) size() int64 {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.length
}

// add appends what write gives, as far as that says it is final, for a reader who has come to an offset.
func (g *growing) add(ctx context.Context, reached int64, write func(io.Writer) (final int64, err error)) error {
	select {
	case g.adding <- struct{}{}:
		defer func() { <-g.adding }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := g.newer.Truncate(g.length - g.middle); err != nil {
		return err
	}
	if reached >= g.length && g.newer.Size() >= rereadBytes {
		g.mu.Lock()
		g.older.Close()
		g.older, g.newer, g.middle = g.newer, newStream(g.job, g.budget), g.length
		g.mu.Unlock()
	}
	final, err := write(g.newer)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.length += final
	return err
}

// ReadAt may stop short of the end.
func (g *growing) ReadAt(p []byte, off int64) (int, error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	switch start := g.middle - g.older.Size(); {
	case off < start:
		return 0, fault.Invalid.Errorf("what was read that long ago is no longer kept; open the file again")
	case off < g.middle:
		return g.older.ReadAt(p[:min(int64(len(p)), g.middle-off)], off-start)
	}
	return g.newer.ReadAt(p[:min(int64(len(p)), max(g.length-off, 0))], off-g.middle)
}

func (g *growing) close() {
	g.older.Close()
	g.newer.Close()
	g.job.Close()
}
