package loader

import (
	"context"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
)

// pass is one trip through the blocks of a file.
type pass interface {
	// await waits until the next block can be read, and returns the memory that
	// it will need, or 0 if there are no more.
	await(ctx context.Context) (bytes int64, err error)
	// read fills a job. Calls come one at a time.
	read(*job) error
	// convert does the work. Calls run side by side.
	convert(*job) error
	// write takes the result. Calls come one at a time, in the order of read.
	write(*job) error
}

// shortJobBytes is the size up to which a job does not queue for a core, so that a large load does not delay a small one.
const shortJobBytes = 1 << 20

var spareJobs memory.Pool[job]

// runPass runs a pass on all cores, and returns the error of the earliest block
// that has one. Blocks take memory in order and give it back in order, so they
// cannot deadlock, and none is held while the input is awaited.
func runPass(ctx context.Context, budget *memory.Budget, p pass) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	line := assemblyLine{
		pass: p, budget: budget, stop: stop,
		// One spare job is being read and one awaits its turn to write.
		slots:   make(chan struct{}, work.Cores()+2),
		written: make(chan error, 1),
	}
	line.idle = make(chan *job, cap(line.slots))
	defer line.giveBack()
	line.written <- nil
	readErr := line.feed(ctx)
	if err := <-line.written; err != nil {
		return err
	}
	return readErr
}

type assemblyLine struct {
	pass    pass
	budget  *memory.Budget
	stop    context.CancelCauseFunc
	slots   chan struct{}
	idle    chan *job  // the pool would keep one for each thread
	written chan error // gets the outcome of all the jobs that have been started
}

func (l *assemblyLine) feed(ctx context.Context) error {
	for {
		bytes, err := l.await(ctx)
		if bytes == 0 || err != nil {
			return err
		}
		l.slots <- struct{}{}
		if err := l.budget.Work.Reserve(ctx, bytes); err != nil {
			return context.Cause(ctx)
		}
		j := l.takeJob()
		readErr := guard(l.pass.read, j)
		earlier, written := l.written, make(chan error, 1)
		l.written = written
		go func() {
			err := l.finish(ctx, j, bytes, readErr, earlier)
			if err != nil {
				l.stop(err)
			}
			j.forget()
			l.idle <- j
			l.budget.Work.Release(bytes)
			<-l.slots
			written <- err
		}()
		if readErr != nil {
			return readErr
		}
	}
}

func (l *assemblyLine) takeJob() *job {
	select {
	case j := <-l.idle:
		return j
	default:
		return spareJobs.Get()
	}
}

func (l *assemblyLine) giveBack() {
	for len(l.idle) > 0 {
		spareJobs.Put(l.takeJob())
	}
}

func (l *assemblyLine) await(ctx context.Context) (bytes int64, err error) {
	// A writer that has stalled must not keep the buffers, which no budget covers now.
	defer time.AfterFunc(time.Second, l.giveBack).Stop()
	defer fault.Recover(&err)
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return l.pass.await(ctx)
}

// finish converts a job that has been read, and writes it if all earlier ones were written.
func (l *assemblyLine) finish(ctx context.Context, j *job, bytes int64, err error, earlier <-chan error) error {
	switch {
	case err != nil:
	case bytes <= shortJobBytes:
		err = guard(l.pass.convert, j)
	default:
		err = work.Run(ctx, func() error { return l.pass.convert(j) })
	}
	if earlierErr := <-earlier; earlierErr != nil {
		return earlierErr
	}
	if err != nil {
		return err
	}
	return guard(l.pass.write, j)
}

func guard(step func(*job) error, j *job) (err error) {
	defer fault.Recover(&err)
	return step(j)
}
