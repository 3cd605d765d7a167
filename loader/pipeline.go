package loader

import (
	"context"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/ordered"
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
// that has one. No memory is held while the input is awaited.
func runPass(ctx context.Context, budget *memory.Budget, p pass) error {
	return ordered.Run(ctx, budget.Work, &spareJobs, func(ctx context.Context, line *ordered.Line[job]) error {
		for ctx.Err() == nil {
			stalled := time.AfterFunc(time.Second, line.DropSpares)
			bytes, err := p.await(ctx)
			if stalled.Stop(); bytes == 0 || err != nil {
				return err
			}
			// Beside a job for each core, one is being read and one waits to be written.
			if err := line.Reserve(bytes, work.Cores()+1); err != nil {
				return err
			}
			j := line.Buffers()
			readErr := guard(p.read, j)
			line.Start(ordered.Task[job]{Buffers: j, Reserved: bytes, End: j.forget, Finish: func() error { return p.write(j) }, Compute: func() error {
				switch {
				case readErr != nil:
					return readErr
				case bytes <= shortJobBytes:
					return p.convert(j)
				}
				return work.Run(ctx, func(context.Context) error { return p.convert(j) })
			}})
			if readErr != nil {
				return readErr
			}
		}
		return context.Cause(ctx)
	})
}

func guard(step func(*job) error, j *job) (err error) {
	defer fault.Recover(&err)
	return step(j)
}
