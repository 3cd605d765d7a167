package result

import (
	"context"
	"sync"
	"sync/atomic"
)

// eitherContext ends with the first of two contexts. It watches neither until Done is
// called: watching a request of the mount wakes a thread, which costs more than most reads.
type eitherContext struct {
	context.Context
	other context.Context

	watch    sync.Once
	done     <-chan struct{}
	cancel   func()
	released atomic.Bool
}

var ended = func() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}()

func (c *eitherContext) Err() error {
	if err := c.Context.Err(); err != nil {
		return err
	}
	if c.released.Load() {
		return context.Canceled
	}
	return c.other.Err()
}

func (c *eitherContext) Done() <-chan struct{} {
	c.watch.Do(func() {
		ctx, cancel := context.WithCancel(c.Context)
		stop := context.AfterFunc(c.other, cancel)
		c.done, c.cancel = ctx.Done(), func() {
			stop()
			cancel()
		}
	})
	return c.done
}

// release ends the context, and so the watching.
func (c *eitherContext) release() {
	c.released.Store(true)
	c.watch.Do(func() { c.done = ended })
	if c.cancel != nil {
		c.cancel()
	}
}
