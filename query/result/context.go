package result

import (
	"context"
	"sync"
)

// eitherContext ends with the first of two contexts. It watches neither until Done is
// called: watching a request of the mount wakes a thread, which costs more than most reads.
type eitherContext struct {
	context.Context
	other context.Context

	watch  sync.Once
	done   <-chan struct{}
	cancel func()
}

func (c *eitherContext) Err() error {
	if err := c.Context.Err(); err != nil {
		return err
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

// release stops the watching, once nothing uses the context.
func (c *eitherContext) release() {
	if c.cancel != nil {
		c.cancel()
	}
}
