package result

import (
	"context"
	"io"
	"sync"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/scratch"
)

// bufferedFile is a result whose size is known only once it has been produced.
type bufferedFile struct {
	produce func(context.Context, io.Writer) error

	closed context.Context
	close  context.CancelFunc
	start  sync.Once

	done    chan struct{} // closed when what follows is final
	content *scratch.Stream
	err     error
}

func newBufferedFile(produce func(context.Context, io.Writer) error, create scratch.Create) *bufferedFile {
	f := &bufferedFile{produce: produce, content: scratch.NewStream(create, nil, scratch.ForScans), done: make(chan struct{})}
	f.closed, f.close = context.WithCancel(context.Background())
	return f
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
	defer fault.Recover(&f.err)
	if f.err = f.produce(f.closed, f.content); f.err != nil {
		f.content.Close() // at once, since the cause may be a full disk
	}
}

func (f *bufferedFile) ReadAt(ctx context.Context, dst []byte, offset int64) (int, error) {
	if _, err := f.Size(ctx); err != nil {
		return 0, err
	}
	return f.content.ReadAt(dst, offset)
}

// WriteTo needs no scratch file.
func (f *bufferedFile) WriteTo(ctx context.Context, w io.Writer) (int64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.closed, cancel)()
	out := &countingWriter{to: w}
	err := f.produce(ctx, out)
	return out.written, err
}

func (f *bufferedFile) Close() {
	f.close()
	f.start.Do(func() {
		f.err = f.closed.Err()
		close(f.done)
	})
	<-f.done
	f.content.Close()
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
