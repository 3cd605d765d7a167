package job

import (
	"context"
	"sync"
	"sync/atomic"

	"example.com/tablefs/internal/work"
)

// stepContext ends with its parent or its job. It watches neither until Done is
// called: watching a request of the mount wakes a thread, which costs more than most reads.
type stepContext struct {
	context.Context
	job *Job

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

func (c *stepContext) Value(key any) any {
	switch key.(type) {
	case jobKey:
		return c.job
	case work.AccountKey:
		if c.job.Kind == Query || c.job.Kind == Follow || c.job.Kind == Statement {
			return &c.job.account
		}
	}
	return c.Context.Value(key)
}

func (c *stepContext) Err() error {
	if err := c.Context.Err(); err != nil {
		return err
	}
	if c.released.Load() {
		return context.Canceled
	}
	return c.job.ended.Err()
}

func (c *stepContext) Done() <-chan struct{} {
	c.watch.Do(func() {
		ctx, cancel := context.WithCancel(c.Context)
		stop := context.AfterFunc(c.job.ended, cancel)
		c.done, c.cancel = ctx.Done(), func() {
			stop()
			cancel()
		}
	})
	return c.done
}

// release ends the context, and so the watching.
func (c *stepContext) release() {
	c.released.Store(true)
	c.watch.Do(func() { c.done = ended })
	if c.cancel != nil {
		c.cancel()
	}
}
