// Package work shares the cores between loads and queries, and between users.
package work

import (
	"context"
	"sync"
	"sync/atomic"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
)

// Run calls task once a core is free, and turns a panic into an error. The task
// must not wait for other work, nor call Run or Each.
func Run(ctx context.Context, task func(context.Context) error) error {
	t := newTurn(ctx)
	if err := t.acquire(); err != nil {
		return err
	}
	defer t.release()
	defer t.shrink()
	return guarded(func() error { return task(t) })
}

// Each runs tasks 0 to n-1, started in that order, on up to Cores workers that
// are numbered from 0. It returns the error of the lowest task that failed. A
// lone task runs at once, so a point lookup never queues behind a load.
func Each(ctx context.Context, n int, task func(worker, i int) error) error {
	return EachLong(ctx, n, func(_ context.Context, worker, i int) error { return task(worker, i) })
}

// EachLong is Each for tasks that may run for long, and so call Yield with the context that they are given.
func EachLong(ctx context.Context, n int, task func(ctx context.Context, worker, i int) error) error {
	g := group{tasks: n, failedAt: n, task: task}
	var others sync.WaitGroup
	for worker := 1; worker < min(n, Cores()); worker++ {
		others.Go(func() { g.work(ctx, worker) })
	}
	g.work(ctx, 0)
	others.Wait()
	return g.err
}

// Yield lets others have the core if it is their turn, and fails once the context has ended. The caller must hold no lock.
func Yield(ctx context.Context) error {
	if t := turnOf(ctx); t != nil {
		return t.yield()
	}
	return context.Cause(ctx)
}

type group struct {
	tasks int
	task  func(ctx context.Context, worker, i int) error
	next  atomic.Int64

	mu       sync.Mutex
	failedAt int
	err      error
}

func (g *group) work(ctx context.Context, worker int) {
	t, current := newTurn(ctx), g.tasks
	defer t.release()
	defer t.shrink()
	err := guarded(func() (err error) {
		if g.tasks > 1 {
			err = t.acquire()
		}
		for err == nil && int(g.next.Load()) < g.tasks {
			if current, err = g.tasks, t.yield(); err != nil {
				break
			}
			if current = int(g.next.Add(1) - 1); current < g.tasks {
				err = g.task(t, worker, current)
				t.shrink()
			}
		}
		return err
	})
	if err != nil {
		g.fail(current, err)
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
