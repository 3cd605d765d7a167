package result

import (
	"sync"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query"
)

// worker holds the buffers of one goroutine's measuring and printing.
type worker struct {
	cursor  *query.Cursor
	ruler   render.Ruler
	printer render.Printer
	text    []byte
}

func (w *worker) print(dst []byte, part int, rows query.Selection) ([]byte, error) {
	err := w.cursor.Read(part, rows, func(batch *vector.Batch) error {
		dst = w.printer.Append(dst, batch)
		return w.printer.Err()
	})
	return dst, err
}

// workerPool holds a file's idle workers.
type workerPool struct {
	mu   sync.Mutex
	idle []*worker
}

func (p *workerPool) get(run *query.Run, style render.Style) (w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return &worker{cursor: run.Cursor(), ruler: render.Ruler{Style: style}, printer: render.Printer{Style: style}}
	}
	w, p.idle = p.idle[len(p.idle)-1], p.idle[:len(p.idle)-1]
	return w
}

func (p *workerPool) put(w *worker) {
	w.cursor.Rest()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

func (p *workerPool) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = nil
}
