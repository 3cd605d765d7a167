package commitlog

import (
	"context"
	"sync"
	"time"

	"example.com/tablefs/internal/wait"
)

const (
	// BriefWait bounds the wait of a write that can be left for later.
	BriefWait = 500 * time.Millisecond
	// chorePause spaces the attempts at such a write.
	chorePause = 250 * time.Millisecond
)

// Briefly is the context of such a write, if it must be tried even for a caller who is leaving.
var Briefly = wait.AtMost(context.Background(), BriefWait)

// chores are the writes to a table that another process was in the way of. They are
// done in order, in the background. Recovery sees to any that fail or are left at the end.
type chores struct {
	mu      sync.Mutex
	queue   []func(context.Context) error
	cancel  context.CancelFunc // of the last worker
	worker  sync.WaitGroup
	stopped bool
}

func (c *chores) Add(chore func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return
	}
	if c.queue = append(c.queue, chore); len(c.queue) == 1 {
		ctx, cancel := context.WithCancel(Briefly)
		c.cancel = cancel
		c.worker.Go(func() { c.work(ctx, chore) })
	}
}

func (c *chores) work(ctx context.Context, chore func(context.Context) error) {
	for chore != nil && ctx.Err() == nil {
		if !wait.GaveUp(chore(ctx)) {
			chore = c.next()
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(chorePause):
		}
	}
}

func (c *chores) next() func(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queue = c.queue[1:]; len(c.queue) == 0 {
		return nil
	}
	return c.queue[0]
}

func (c *chores) stop() {
	c.mu.Lock()
	if c.stopped = true; c.cancel != nil {
		c.cancel()
	}
	c.mu.Unlock()
	c.worker.Wait()
}
