package result

import (
	"context"
	"io"
	"sort"
	"sync/atomic"
	"time"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query"
	"example.com/tablefs/query/scan"
)

// printedFile is a result that is measured, and printed only where it is read.
type printedFile struct {
	styleOf styleFunc
	plan    *query.Plan
	budget  *memory.Budget
	size    atomic.Int64 // -1 until every part is measured

	job *job.Job

	// lock guards what follows. It is a channel so that a cancelled caller can stop waiting.
	lock     chan struct{}
	run      *scan.Run
	style    render.Style
	sections []*section // one to each part
	measured int        // how many of them have their end
	ahead    readAhead
	idle     *time.Timer

	workers     workerPool
	keptText    atomic.Int64
	hasLongRows atomic.Bool // a few of them were too much to keep
}

// idleAfter is how long a file that nobody reads keeps its buffers.
const idleAfter = time.Second

// Printed returns a format of text in which each row can be measured and printed on its own.
func Printed(style func(types.Schema) render.Style) Format {
	return Styled(func(schema types.Schema) (render.Style, error) { return style(schema), nil })
}

// Styled is like Printed, for a style that may not suit the columns.
func Styled(style func(types.Schema) (render.Style, error)) Format {
	return printed(func(_ context.Context, _ *scan.Run, schema types.Schema) (render.Style, error) { return style(schema) })
}

// styleFunc chooses the style of a result, whose rows it may read.
type styleFunc func(context.Context, *scan.Run, types.Schema) (render.Style, error)

func printed(style styleFunc) Format {
	return func(plan *query.Plan) File {
		f := &printedFile{styleOf: style, plan: plan, job: plan.NewJob(), lock: make(chan struct{}, 1)}
		f.budget = f.job.Budget(plan.Budget())
		f.size.Store(-1)
		f.workers.budget = f.budget
		return f
	}
}

// KnownSize returns the size if it has been worked out already.
func (f *printedFile) KnownSize() (int64, bool) {
	size := f.size.Load()
	return max(size, 0), size >= 0
}

// Size measures the whole result.
func (f *printedFile) Size(ctx context.Context) (int64, error) {
	// One wave under each lock, so that a reader of the start need not wait for the end.
	for f.size.Load() < 0 {
		if err := f.inTurn(ctx, func(ctx context.Context) error { return f.measure(ctx, true) }); err != nil {
			return 0, err
		}
	}
	return f.size.Load(), nil
}

// Check measures a result that may fail, since measuring meets every fault that printing would.
func (f *printedFile) Check(ctx context.Context) error {
	var mayFail bool
	err := f.inTurn(ctx, func(ctx context.Context) error {
		mayFail = f.style.MayFail || f.run.MayFail()
		return f.extend(ctx, false)
	})
	if mayFail && err == nil {
		_, err = f.Size(ctx)
	}
	return err
}

// ReadAt is io.ReaderAt with a context. It runs the query only as far as the read reaches.
func (f *printedFile) ReadAt(ctx context.Context, dst []byte, offset int64) (n int, err error) {
	err = f.inTurn(ctx, func(ctx context.Context) error {
		defer f.ahead.pause()
		for n < len(dst) {
			text, err := f.textAt(ctx, offset+int64(n))
			if err != nil {
				return err
			}
			n += copy(dst[n:], text)
		}
		return nil
	})
	return n, err
}

// WriteTo writes the whole result.
func (f *printedFile) WriteTo(ctx context.Context, w io.Writer) (written int64, err error) {
	err = f.inTurn(ctx, func(ctx context.Context) error {
		for {
			text, err := f.textAt(ctx, written)
			if err != nil {
				if err == io.EOF {
					return nil
				}
				return err
			}
			n, err := w.Write(text)
			if written += int64(n); err != nil {
				return err
			}
		}
	})
	return written, err
}

// Close cancels the query. Once it returns, nothing uses the plan's snapshot.
func (f *printedFile) Close() {
	f.job.Close()
	f.lock <- struct{}{}
	defer func() { <-f.lock }()
	if f.idle != nil {
		f.idle.Stop()
	}
	f.ahead.dropAll()
	f.workers.clear()
	for i := range f.sections {
		f.sections[i].layout.Drop(f.budget.Cache())
	}
	f.run.Close()
}

// inTurn runs a step with the lock held and the plan open, under a context that Close also ends.
func (f *printedFile) inTurn(ctx context.Context, step func(context.Context) error) error {
	if err := f.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-f.lock }()
	return f.job.Do(ctx, func(ctx context.Context) error {
		if f.idle == nil {
			if err := f.open(ctx); err != nil {
				return err
			}
		}
		defer f.idle.Reset(idleAfter)
		return step(ctx)
	})
}

func (f *printedFile) takeTurn(ctx context.Context) error {
	select {
	case f.lock <- struct{}{}:
		return nil // without asking for Done, which wakes a thread
	default:
	}
	select {
	case f.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (f *printedFile) open(ctx context.Context) (err error) {
	if f.run == nil {
		if f.run, err = f.plan.Open(ctx); err != nil {
			return err
		}
	}
	if f.style, err = f.styleOf(ctx, f.run, f.plan.Schema()); err != nil {
		return err
	}
	f.idle = time.AfterFunc(idleAfter, func() {
		f.lock <- struct{}{}
		defer func() { <-f.lock }()
		f.ahead.dropAll()
		f.workers.clear()
	})
	return nil
}

// textAt returns some of the text that starts at an offset. It is valid until the next call.
func (f *printedFile) textAt(ctx context.Context, offset int64) ([]byte, error) {
	if f.measured == 0 && f.run.Growing() { // so that a query that fails at once prints nothing
		if err := f.measure(ctx, false); err != nil {
			return nil, err
		}
	}
	if offset < int64(len(f.style.Header)) {
		return f.style.Header[offset:], nil
	}
	for f.rowsEnd() <= offset {
		if size := f.size.Load(); offset < size {
			return f.style.Footer[offset-f.rowsEnd():], nil
		} else if size >= 0 {
			return nil, io.EOF
		}
		if err := f.measure(ctx, false); err != nil {
			return nil, err
		}
	}
	text, err := f.rowsAt(ctx, offset)
	return text[:min(int64(len(text)), f.rowsEnd()-offset)], err
}

// rowsEnd is how far the measured rows reach, less what the footer would replace if no more follow.
func (f *printedFile) rowsEnd() int64 {
	return max(f.start(f.measured)-int64(f.style.Overlap), f.start(0))
}

func (f *printedFile) rowsAt(ctx context.Context, offset int64) ([]byte, error) {
	i := sort.Search(f.measured, func(i int) bool { return f.sections[i].end > offset })
	l, err := f.layoutOf(ctx, i)
	if err != nil {
		return nil, err
	}
	within := offset - f.start(i)
	if l.text != nil {
		return l.text[within:], nil
	}
	at := place{i, sort.Search(len(l.pieces), func(j int) bool { return l.pieces[j].end > within })}
	j, err := f.print(ctx, at, l)
	if err != nil {
		return nil, err
	}
	return j.textAt(within - l.pieces[at.piece].start)
}

// start is the offset of a section, all those before which are measured.
func (f *printedFile) start(section int) int64 {
	if section == 0 {
		return int64(len(f.style.Header))
	}
	return f.sections[section-1].end
}

// File is a query's result in some format. It is safe for concurrent use.
type File interface {
	// KnownSize returns the size if it has been worked out already.
	KnownSize() (int64, bool)
	// Size waits for the true size.
	Size(ctx context.Context) (int64, error)
	// Check returns any error that reading would meet, other than damage. It
	// reads every row only if a value could make the query or the format fail.
	Check(ctx context.Context) error
	// ReadAt is io.ReaderAt with a context.
	ReadAt(ctx context.Context, dst []byte, offset int64) (int, error)
	// WriteTo writes the whole result, and does not wait for its size to begin.
	WriteTo(ctx context.Context, w io.Writer) (int64, error)
	// Close cancels the query. Once it returns, nothing uses the plan's snapshot.
	Close()
}

// Format returns the result of a plan. Nothing runs until it is asked for.
type Format func(*query.Plan) File
