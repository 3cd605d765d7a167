package result

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
)

// place names a piece.
type place struct{ section, piece int }

// readAhead is the piece being read and those straight after it, in order.
type readAhead struct {
	jobs  []*pieceJob
	depth int // grows while the reader goes forwards

	mu       sync.Mutex
	waiting  []*pieceJob // that nobody has begun, in order
	printers int         // goroutines at work on those
}

// pieceJob prints one piece. Whoever claims it first does so: a goroutine in the
// background, or the reader that has caught up.
type pieceJob struct {
	place
	layout   *layout
	reserved int64
	claimed  atomic.Bool
	done     chan struct{}
	text     *[]byte
	err      error
}

var buffers memory.Pool[[]byte]

// print returns the text of a piece, and starts on those that follow.
func (f *printedFile) print(ctx context.Context, at place, l *layout) ([]byte, error) {
	a := &f.ahead
	if len(a.jobs) == 0 || a.jobs[0].place != at {
		f.moveTo(ctx, at, l)
	}
	j := a.jobs[0]
	if err := f.await(ctx, j); err != nil {
		return nil, err
	}
	if j.err != nil {
		a.dropAll(f.budget)
		return nil, j.err
	}
	return *j.text, nil
}

// await prints a piece, or later ones for as long as another goroutine is printing it.
func (f *printedFile) await(ctx context.Context, j *pieceJob) error {
	for next := j; next != nil; next = f.ahead.take(false) {
		f.do(next)
		select {
		case <-j.done:
			return nil
		default:
		}
	}
	select {
	case <-j.done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (f *printedFile) moveTo(ctx context.Context, at place, l *layout) {
	a := &f.ahead
	found := slices.IndexFunc(a.jobs, func(j *pieceJob) bool { return j.place == at })
	forwards := found >= 0
	if len(a.jobs) > 0 && !forwards {
		next, _ := f.after(ctx, a.jobs[len(a.jobs)-1])
		forwards = next == at
	}
	if found < 0 {
		a.dropAll(f.budget)
		a.jobs = append(a.jobs, &pieceJob{place: at, layout: l, done: make(chan struct{})})
	} else {
		a.drop(found, f.budget)
	}
	if !forwards {
		a.depth = 0
		return
	}
	for a.depth = min(2*a.depth+2, 3*work.Cores()); len(a.jobs) <= a.depth; {
		next, l := f.after(ctx, a.jobs[len(a.jobs)-1])
		if l == nil {
			return
		}
		j := &pieceJob{place: next, layout: l, done: make(chan struct{})}
		if j.reserved = j.size(); !f.budget.Output.TryReserve(j.reserved) {
			return
		}
		a.jobs = append(a.jobs, j)
		if a.offer(j) {
			go f.printAhead()
		}
	}
}

// offer queues a job, and reports whether the caller is to start another printer. One core
// is left to the reader and its requests, which take turns on it without waking any other.
func (a *readAhead) offer(j *pieceJob) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.waiting = append(a.waiting, j); a.printers >= max(work.Cores()-1, 1) {
		return false
	}
	a.printers++
	return true
}

// take returns the first job that is waiting. A printer that gets none must end.
func (a *readAhead) take(printer bool) *pieceJob {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.waiting) > 0 {
		j := a.waiting[0]
		a.waiting = slices.Delete(a.waiting, 0, 1)
		return j
	}
	if printer {
		a.printers--
	}
	return nil
}

func (f *printedFile) printAhead() {
	for j := f.ahead.take(true); j != nil; j = f.ahead.take(true) {
		// The piece keeps its own error.
		_ = f.job.Do(context.Background(), func(ctx context.Context) error { return work.Run(ctx, func() error { f.do(j); return nil }) })
	}
}

// after finds the piece that follows a job's, among the measured sections. An
// error only ends the reading ahead: the reader meets it on getting there.
func (f *printedFile) after(ctx context.Context, j *pieceJob) (place, *layout) {
	if j.piece+1 < len(j.layout.pieces) {
		return place{j.section, j.piece + 1}, j.layout
	}
	for i := j.section + 1; i < f.measured; i++ {
		if f.sections[i].end == f.start(i) {
			continue
		}
		if l, err := f.layoutOf(ctx, i); err != nil {
			break
		} else if len(l.pieces) > 0 {
			return place{i, 0}, l
		}
	}
	return place{-1, -1}, nil
}

func (j *pieceJob) size() int64 { return j.layout.pieces[j.piece].end - j.layout.pieces[j.piece].start }

func (f *printedFile) do(j *pieceJob) {
	if j.claimed.Swap(true) {
		return
	}
	defer close(j.done)
	defer fault.Recover(&j.err)
	w := f.workers.get(f.run, f.style)
	defer f.workers.put(w)
	j.text = buffers.Get()
	*j.text, j.err = w.print(slices.Grow((*j.text)[:0], int(j.size())), j.section, j.layout.pieces[j.piece].rows)
	if j.err == nil && int64(len(*j.text)) != j.size() {
		j.err = wrongSize(int64(len(*j.text)), j.size())
	}
}

// layoutOf keeps a reader going when the cache is too small to hold a layout.
func (a *readAhead) layoutOf(section int) *layout {
	if i := slices.IndexFunc(a.jobs, func(j *pieceJob) bool { return j.section == section }); i >= 0 {
		return a.jobs[i].layout
	}
	return nil
}

func (a *readAhead) dropAll(budget *memory.Budget) { a.drop(len(a.jobs), budget) }

// drop ends the first n jobs, waiting for any that is being printed.
func (a *readAhead) drop(n int, budget *memory.Budget) {
	a.mu.Lock()
	a.waiting = slices.DeleteFunc(a.waiting, func(j *pieceJob) bool { return slices.Contains(a.jobs[:n], j) })
	a.mu.Unlock()
	for _, j := range a.jobs[:n] {
		if j.claimed.Swap(true) {
			if <-j.done; j.text != nil {
				buffers.Put(j.text)
			}
		}
		budget.Output.Release(j.reserved)
	}
	a.jobs = slices.Delete(a.jobs, 0, n)
}
