package result

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
)

// bufferedFile is a result whose size is known only once it has been produced.
type bufferedFile struct {
	// produce calls restart before it writes, and again if it has to begin anew.
	produce func(ctx context.Context, out io.Writer, restart func(context.Context, *work.Seat) error) error
	job     *job.Job

	start sync.Once

	done    chan struct{} // closed when what follows is final
	content *scratch.Stream
	err     error
}

// IsBuffered reports whether a file is written whole before any of it can be read.
func IsBuffered(f File) bool {
	_, is := f.(interface{ Buffered() })
	return is
}

// Buffered marks the file for IsBuffered.
func (*bufferedFile) Buffered() {}

func (f *bufferedFile) KnownSize() (int64, bool) {
	select {
	case <-f.done:
		return f.content.Size(), f.err == nil
	default:
		return 0, false
	}
}

// Size leaves the work running if its caller gives up, since an interrupted call is usually repeated.
func (f *bufferedFile) Size(ctx context.Context) (int64, error) {
	f.start.Do(func() { go f.fill() })
	select {
	case <-f.done:
		return f.content.Size(), f.err
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

func (f *bufferedFile) Check(ctx context.Context) error {
	_, err := f.Size(ctx)
	return err
}

func (f *bufferedFile) fill() {
	defer close(f.done)
	f.err = f.job.Do(context.Background(), func(ctx context.Context) error {
		return f.produce(ctx, f.content, func(context.Context, *work.Seat) error {
			f.content.Reset()
			return nil
		})
	})
	if f.err != nil {
		f.content.Close() // at once, since the cause may be a full disk
	}
}

func (f *bufferedFile) ReadAt(ctx context.Context, dst []byte, offset int64) (int, error) {
	if _, err := f.Size(ctx); err != nil {
		return 0, err
	}
	n, err := f.content.ReadAt(dst, offset)
	return n, cmp.Or(f.job.Err(), err)
}

// WriteTo needs no scratch file.
func (f *bufferedFile) WriteTo(ctx context.Context, w io.Writer) (int64, error) {
	out := &countingWriter{to: w}
	err := f.job.Do(ctx, func(ctx context.Context) error { return f.produce(ctx, out, keep) })
	return out.written, err
}

func (f *bufferedFile) Close() {
	f.job.Close()
	f.start.Do(func() {
		f.err = f.job.Err()
		close(f.done)
	})
	<-f.done
	f.content.Close()
}

// keep waits for a seat that cannot be lost, since what has been written cannot be taken back.
func keep(ctx context.Context, seat *work.Seat) error {
	for !seat.Keep() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

type countingWriter struct {
	to      io.Writer
	written int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.written += int64(n)
	return n, err
}
