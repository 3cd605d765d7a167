// Package work shares the cores between loads and queries.
package work

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
)

// cores holds a token for each busy core. Its size is fixed before the daemon
// raises GOMAXPROCS, which leaves threads free for requests and short queries.
var cores = make(chan struct{}, runtime.GOMAXPROCS(0))

// timeSlice is how long a worker keeps a core before it queues again.
const timeSlice = 5 * time.Millisecond

// Cores is the number of workers that can compute at once.
func Cores() int { return cap(cores) }

// UseAtMost leaves all but n cores unused. It must be called before any work starts.
func UseAtMost(n int) { cores = make(chan struct{}, max(1, min(n, Cores()))) }

// Run calls task once a core is free, and turns a panic into an error. The task
// must not wait for other work, nor call Run or Each.
func Run(ctx context.Context, task func() error) error {
	select {
	case cores <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-cores }()
	return guarded(task)
}

// Each runs tasks 0 to n-1, started in that order, on up to Cores workers that
// are numbered from 0. It returns the error of the lowest task that failed. A
// lone task runs at once, so a point lookup never queues behind a load.
func Each(ctx context.Context, n int, task func(worker, i int) error) error {
	if n == 1 && ctx.Err() == nil {
		return guarded(func() error { return task(0, 0) })
	}
	g := group{tasks: n, failedAt: n, task: task}
	var others sync.WaitGroup
	for worker := 1; worker < min(n, Cores()); worker++ {
		others.Go(func() { g.work(ctx, worker) })
	}
	g.work(ctx, 0)
	others.Wait()
	return g.err
}

type group struct {
	tasks int
	task  func(worker, i int) error
	next  atomic.Int64

	mu       sync.Mutex
	failedAt int
	err      error
}

func (g *group) work(ctx context.Context, worker int) {
	for int(g.next.Load()) < g.tasks {
		current := g.tasks
		err := Run(ctx, func() error {
			for began := time.Now(); time.Since(began) < timeSlice; {
				if current = int(g.next.Add(1) - 1); current >= g.tasks {
					return nil
				}
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err := g.task(worker, current); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			g.fail(current, err)
		}
	}
}

func (g *group) fail(task int, err error) {
	g.next.Store(int64(g.tasks))
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil || task < g.failedAt {
		g.failedAt, g.err = task, err
	}
}

func guarded(task func() error) (err error) {
	defer fault.Recover(&err)
	defer idle.Postpone()
	return task()
}
