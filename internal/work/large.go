package work

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// large is the memory for tasks that need more than each core has, as those with a very long row do.
var large = newPool(256 << 20)

type pool struct {
	*semaphore.Weighted
	size int64
}

func newPool(size int64) pool { return pool{semaphore.NewWeighted(size), size} }

// AllowLarge sets how much memory all calls of Enlarge share. It must be called before any work starts.
func AllowLarge(bytes int64) { large = newPool(bytes) }

// Enlarge waits until the task may hold so many bytes, which it then may until it ends. One that
// asks for more than there is runs alone. Outside a task it does nothing.
func Enlarge(ctx context.Context, bytes int64) error {
	t := turnOf(ctx)
	if bytes = min(bytes, large.size); t == nil || bytes <= t.large {
		return nil
	}
	if h, _ := ctx.Value(holdKey{}).(*Hold); h != nil && h.bytes.Load() > 0 {
		t.covered = true
		return nil
	}
	if !large.TryAcquire(bytes - t.large) {
		t.shrink() // or two tasks could wait for each other
		if t.release(); large.Acquire(t, bytes) != nil {
			return context.Cause(t)
		}
	}
	t.large = bytes
	return nil
}

// Shed empties a worker's buffers if its task was enlarged, since they would outlast that.
func Shed[T any](ctx context.Context, buffers *T) {
	if Enlarged(ctx) {
		*buffers = *new(T)
	}
}

// Enlarged reports whether the task has called Enlarge.
func Enlarged(ctx context.Context) bool {
	t := turnOf(ctx)
	return t != nil && (t.large > 0 || t.covered)
}

// StepAside gives up the task's core, before a wait for something that other tasks hold. Yield takes one again.
func StepAside(ctx context.Context) {
	if t := turnOf(ctx); t != nil {
		t.release()
	}
}

func (t *turn) shrink() {
	if t.covered = false; t.large > 0 {
		large.Release(t.large)
		t.large = 0
	}
}

// Hold is Enlarge for work of many tasks, such as a load, that keeps long rows between them.
type Hold struct {
	bytes atomic.Int64
	outer *Hold
}

type holdKey struct{}

// WithHold returns a hold that is yet to be taken, and a context for its tasks. It must be released.
func WithHold(ctx context.Context) (context.Context, *Hold) {
	h := new(Hold)
	if outer, _ := ctx.Value(holdKey{}).(*Hold); outer != nil && outer.bytes.Load() > 0 {
		h.outer = outer
		return ctx, h
	}
	return context.WithValue(ctx, holdKey{}, h), h
}

// Take waits for so many bytes, unless it has been called before. The caller must hold nothing that others wait for.
func (h *Hold) Take(ctx context.Context, bytes int64) error {
	if bytes = min(bytes, large.size); h.outer != nil || h.bytes.Load() > 0 {
		return nil
	}
	if large.Acquire(ctx, bytes) != nil {
		return context.Cause(ctx)
	}
	h.bytes.Store(bytes)
	return nil
}

// Release ends the hold.
func (h *Hold) Release() { large.Release(h.bytes.Swap(0)) }
