// Package ordered runs tasks side by side and finishes them in the order in which they started.
package ordered

import (
	"cmp"
	"context"
	"sync"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

// Line is the tasks of one Run. Each has buffers of type T, which a later task may take over.
// Tasks take memory in order and give it back in order, so they cannot deadlock.
type Line[T any] struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	memory  *memory.Share
	running []*outcome // oldest first

	mu     sync.Mutex
	spares []*T
	pool   *memory.Pool[T]
}

// outcome is that of a task and all before it.
type outcome struct {
	done chan struct{}
	err  error
}

// Task is one piece of work. A panic in it is an error.
type Task[T any] struct {
	Buffers  *T
	Reserved int64        // of the line's memory, which it releases when it ends
	Compute  func() error // runs beside other tasks; it takes its own core
	Finish   func() error // runs alone and in order, unless this task or an earlier one has failed
	End      func()       // if set, runs last, whatever happened
}

// Run calls feed, which starts tasks on the line, and waits for them. The first task that fails
// ends the context. Run returns its error, or else feed's. Buffers come from pool, which may be nil.
func Run[T any](ctx context.Context, share *memory.Share, pool *memory.Pool[T], feed func(context.Context, *Line[T]) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	l := &Line[T]{ctx: ctx, stop: stop, memory: share, pool: pool}
	defer l.DropSpares()
	err := guard(func() error { return feed(ctx, l) })
	return cmp.Or(l.Await(0), err)
}

// Await waits until at most n tasks are under way. It fails if one has.
func (l *Line[T]) Await(n int) error {
	for len(l.running) > n {
		oldest := l.running[0]
		if <-oldest.done; oldest.err != nil {
			<-l.running[len(l.running)-1].done
			return oldest.err
		}
		l.running = l.running[1:]
	}
	return nil
}

// Reserve takes memory for a task that will join at most n others. It waits for other users of the memory only when it holds none.
func (l *Line[T]) Reserve(bytes int64, n int) error {
	for ; n >= 0; n-- {
		if err := cmp.Or(l.Await(n), context.Cause(l.ctx)); err != nil {
			return err
		}
		if l.memory.TryReserve(bytes) {
			return nil
		}
	}
	l.DropSpares()
	if l.memory.Reserve(l.ctx, bytes) != nil {
		return context.Cause(l.ctx)
	}
	return nil
}

// Buffers returns those of a task that has ended, or else new ones. Unlike a pool, it keeps none for each thread.
func (l *Line[T]) Buffers() (buffers *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch last := len(l.spares) - 1; {
	case last >= 0:
		buffers, l.spares[last], l.spares = l.spares[last], nil, l.spares[:last]
		return buffers
	case l.pool != nil:
		return l.pool.Get()
	}
	return new(T)
}

// DropSpares gives up the buffers of ended tasks, which no reservation covers. Any goroutine may call it.
func (l *Line[T]) DropSpares() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := 0; i < len(l.spares) && l.pool != nil; i++ {
		l.pool.Put(l.spares[i])
	}
	l.spares = nil
}

// Start starts a task.
func (l *Line[T]) Start(t Task[T]) {
	own := &outcome{done: make(chan struct{})}
	var earlier *outcome
	if len(l.running) > 0 {
		earlier = l.running[len(l.running)-1]
	}
	l.running = append(l.running, own)
	go func() {
		defer close(own.done)
		if own.err = guard(t.Compute); earlier != nil {
			<-earlier.done
			own.err = cmp.Or(earlier.err, own.err)
		}
		if own.err == nil {
			own.err = guard(t.Finish)
		}
		if own.err != nil {
			l.stop(own.err)
		}
		if t.End != nil {
			t.End()
		}
		defer l.memory.Release(t.Reserved)
		l.mu.Lock()
		defer l.mu.Unlock()
		if t.Buffers != nil {
			l.spares = append(l.spares, t.Buffers)
		}
	}()
}

func guard(step func() error) (err error) {
	defer fault.Recover(&err)
	return step()
}
