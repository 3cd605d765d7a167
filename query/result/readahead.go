package result

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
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
	layout  *layout
	room    memory.Allowance
	claimed atomic.Bool
	done    chan struct{}
	text    *[]byte
	spilled *scratch.Stream // has the text if there was no memory to keep it in
	err     error
}

var buffers memory.Pool[[]byte]

// print returns a piece with its text, and starts on those that follow.
func (f *printedFile) print(ctx context.Context, at place, l *layout) (*pieceJob, error) {
	a := &f.ahead
	if len(a.jobs) == 0 || a.jobs[0].place != at {
		f.moveTo(ctx, at, l)
	}
	j := a.jobs[0]
	if err := f.await(ctx, j); err != nil {
		return nil, err
	}
	if j.err != nil {
		a.dropAll()
		return nil, j.err
	}
	return j, nil
}

// textAt returns some of the text from an offset on. It is valid until the next call.
func (j *pieceJob) textAt(offset int64) ([]byte, error) {
	if j.spilled == nil {
		return (*j.text)[offset:], nil
	}
	within := offset % scratch.ForScans
	*j.text = vector.Resize(*j.text, int(min(scratch.ForScans, j.size()-offset+within)))
	_, err := j.spilled.ReadAt(*j.text, offset-within)
	return (*j.text)[within:], err
}

// await prints a piece, or later ones for as long as another goroutine is printing it.
func (f *printedFile) await(ctx context.Context, j *pieceJob) error {
	for next := j; next != nil; next = f.ahead.take(false) {
		// A later read may want the piece, so it is not interrupted with this one.
		err := f.job.Do(context.Background(), func(ctx context.Context) error {
			return work.EachLong(ctx, 1, func(ctx context.Context, _, _ int) error { f.do(ctx, next); return nil })
		})
		if err != nil {
			return err
		}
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
		a.dropAll()
		a.jobs = append(a.jobs, &pieceJob{place: at, layout: l, done: make(chan struct{})})
	} else {
		a.drop(found)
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
		if j.room.Share = f.budget.Output; j.size() > j.room.Share.Limit()/16 || !j.room.Cover(j.size()) {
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
		_ = f.job.Do(context.Background(), func(ctx context.Context) error {
			return work.Run(ctx, func(ctx context.Context) error { f.do(ctx, j); return nil })
		})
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

func (f *printedFile) do(ctx context.Context, j *pieceJob) {
	if j.claimed.Swap(true) {
		return
	}
	defer close(j.done)
	defer fault.Recover(&j.err)
	w := f.workers.get(ctx, f.run, f.style)
	defer f.workers.put(ctx, w)
	if j.text = buffers.Get(); j.size() > int64(exec.SmallBytes()) {
		if j.err = work.Enlarge(ctx, exec.RoomFor(int(j.size()), j.layout.pieces[j.piece].rows.Rows())); j.err != nil {
			return
		}
	}
	*j.text, j.err = w.print(ctx, slices.Grow((*j.text)[:0], int(j.size())), j.section, j.layout.pieces[j.piece].rows, int(j.size()))
	if errors.Is(j.err, errLong) || j.err == nil && int64(len(*j.text)) != j.size() {
		j.err = wrongSize(int64(len(*j.text)), j.size())
	}
	if j.err == nil && j.room.Covered() == 0 {
		j.err = f.keep(j)
	}
}

// keep finds a place for the piece that a reader is at, who may stay there for long.
// A short piece that gets none is printed again for each read.
func (f *printedFile) keep(j *pieceJob) error {
	if j.room.Share = f.budget.Spare; j.size() <= j.room.Share.Limit()/4 && j.room.Cover(j.size()) || j.size() <= 2*pieceBytes {
		return nil
	}
	j.spilled = scratch.NewStream(f.job.CreateScratch, nil, scratch.ForScans)
	_, err := j.spilled.Write(*j.text)
	j.text = new([]byte)
	return err
}

// pause ends a read.
func (a *readAhead) pause() {
	if len(a.jobs) > 0 && a.jobs[0].room.Covered() == 0 && a.jobs[0].spilled == nil {
		a.drop(1)
	}
}

// layoutOf keeps a reader going when the cache is too small to hold a layout.
func (a *readAhead) layoutOf(section int) *layout {
	if i := slices.IndexFunc(a.jobs, func(j *pieceJob) bool { return j.section == section }); i >= 0 {
		return a.jobs[i].layout
	}
	return nil
}

func (a *readAhead) dropAll() { a.drop(len(a.jobs)) }

// drop ends the first n jobs, waiting for any that is being printed.
func (a *readAhead) drop(n int) {
	a.mu.Lock()
	a.waiting = slices.DeleteFunc(a.waiting, func(j *pieceJob) bool { return slices.Contains(a.jobs[:n], j) })
	a.mu.Unlock()
	for _, j := range a.jobs[:n] {
		if j.claimed.Swap(true) {
			if <-j.done; j.spilled != nil {
				j.spilled.Close()
			} else if j.text != nil && cap(*j.text) <= 2*vector.BatchBytes {
				buffers.Put(j.text)
			}
		}
		j.room.Release()
	}
	a.jobs = slices.Delete(a.jobs, 0, n)
}
