package result

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/sqlfilter"
)

// worker holds the buffers of one goroutine's measuring and printing.
type worker struct {
	cursor  *scan.Cursor
	ruler   render.Ruler
	printer render.Printer
	pieces  exec.Pieces
	text    []byte
	room    memory.Allowance // of the spare memory; it may have got none
}

// read passes on some rows of a part, as many at a time as can be printed together.
func (w *worker) read(ctx context.Context, part int, rows scan.Selection, emit exec.Emit) error {
	return w.cursor.Read(ctx, part, rows, func(batch *vector.Batch) error { return w.pieces.Each(ctx, batch, emit) })
}

var errLong = errors.New("the text is longer than expected")

// print fails with errLong once the text is past so many bytes.
func (w *worker) print(ctx context.Context, dst []byte, part int, rows scan.Selection, most int) ([]byte, error) {
	err := w.read(ctx, part, rows, func(batch *vector.Batch) error {
		if dst = w.printer.Append(dst, batch); len(dst) > most {
			return cmp.Or(w.printer.Err(), errLong)
		}
		return w.printer.Err()
	})
	return dst, err
}

// workerPool holds a file's idle workers. One for which there is no spare memory
// serves once, and only a few such exist at a time, however many files are read.
type workerPool struct {
	budget *memory.Budget

	mu   sync.Mutex
	idle []*worker
}

// workerBytes estimates a page of each column as values and as text.
func workerBytes(run *scan.Run) int64 {
	return int64(min((run.Outputs()+1)*format.PageRows, sqlfilter.MostCells())) * 20
}

// get may wait for the workers of other files, so the caller must wait for nothing until it calls put.
func (p *workerPool) get(ctx context.Context, run *scan.Run, style render.Style) *worker {
	if w := p.takeIdle(); w != nil {
		return w
	}
	w := &worker{cursor: run.Cursor(), ruler: render.Ruler{Style: style}, printer: render.Printer{Style: style}}
	w.pieces.RowBytes = style.RowBytes()
	if w.room.Share = p.budget.Spare; w.room.Cover(workerBytes(run)) {
		return w
	}
	select {
	case p.budget.Printers <- struct{}{}:
	default:
		work.StepAside(ctx)
		p.budget.Printers <- struct{}{}
	}
	if freed := p.takeIdle(); freed != nil {
		<-p.budget.Printers
		return freed
	}
	return w
}

func (p *workerPool) takeIdle() (w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle[last], p.idle = p.idle[last], nil, p.idle[:last]
	}
	return w
}

func (p *workerPool) put(ctx context.Context, w *worker) {
	if w.room.Covered() == 0 {
		<-p.budget.Printers
		return
	}
	if work.Enlarged(ctx) || !w.room.Cover(int64(cap(w.text)+w.cursor.Held()+2*w.pieces.Largest)) {
		w.room.Release()
		return
	}
	w.cursor.Rest()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

func (p *workerPool) clear() {
	for w := p.takeIdle(); w != nil; w = p.takeIdle() {
		w.room.Release()
	}
}
