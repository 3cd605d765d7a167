package result

import (
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query/scan"
)

// worker holds the buffers of one goroutine's measuring and printing.
type worker struct {
	cursor  *scan.Cursor
	ruler   render.Ruler
	printer render.Printer
	text    []byte
	// reserved is the worker's part of the spare memory, or 0 if it got none.
	reserved int64
}

func (w *worker) print(dst []byte, part int, rows scan.Selection) ([]byte, error) {
	err := w.cursor.Read(part, rows, func(batch *vector.Batch) error {
		dst = w.printer.Append(dst, batch)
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
func workerBytes(run *scan.Run) int64 { return int64(run.Outputs()+1) * format.PageRows * 20 }

// get may wait for the workers of other files, so the caller must wait for nothing until it calls put.
func (p *workerPool) get(run *scan.Run, style render.Style) *worker {
	if w := p.takeIdle(); w != nil {
		return w
	}
	w := &worker{cursor: run.Cursor(), ruler: render.Ruler{Style: style}, printer: render.Printer{Style: style}}
	if bytes := workerBytes(run); p.budget.Spare.TryReserve(bytes) {
		w.reserved = bytes
		return w
	}
	p.budget.Printers <- struct{}{}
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

func (p *workerPool) put(w *worker) {
	if w.reserved == 0 {
		<-p.budget.Printers
		return
	}
	w.cursor.Rest()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

func (p *workerPool) clear() {
	for w := p.takeIdle(); w != nil; w = p.takeIdle() {
		p.budget.Spare.Release(w.reserved)
	}
}
