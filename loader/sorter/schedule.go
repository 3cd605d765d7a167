package sorter

import (
	"context"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
)

// inOrder runs a task on each group side by side, and what the tasks return in order.
// Groups take memory in order and give it back in order, so they cannot deadlock.
func (s *Sorter) inOrder(ctx context.Context, groups [][]Part, task func(group int, r *Run) (finish func() error, err error)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	slots, last := make(chan struct{}, work.Cores()+1), make(chan struct{})
	close(last)
	for i, parts := range groups {
		slots <- struct{}{}
		bytes := workingCopies * sizeOf(parts...).bytes
		if s.Memory.Reserve(ctx, bytes) != nil {
			break
		}
		earlier, done := last, make(chan struct{})
		last = done
		go func() {
			var finish func() error
			err := work.Run(ctx, func() (err error) {
				r := s.newRun()
				defer r.release()
				if err = r.open(parts); err == nil {
					finish, err = task(i, r)
				}
				return err
			})
			if <-earlier; err == nil && ctx.Err() == nil && finish != nil {
				err = guard(finish)
			}
			if err != nil {
				stop(err)
			}
			s.Memory.Release(bytes)
			<-slots
			close(done)
		}()
	}
	<-last
	return context.Cause(ctx)
}

func guard(step func() error) (err error) {
	defer fault.Recover(&err)
	return step()
}
