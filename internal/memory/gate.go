package memory

import "context"

// Gate bounds how many tasks run at once, for those whose buffers are too many and too small to reserve one by one.
type Gate chan struct{}

// Pass runs a task once fewer than the gate's number are running. The task must not wait for one that is outside.
func (g Gate) Pass(ctx context.Context, task func() error) error {
	select {
	case g <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-g }()
	return task()
}
