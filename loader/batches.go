package loader

import (
	"context"
	"iter"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
)

// WriteBatches writes rows as data files, sorted and bucketed as a load would. Each batch has the
// columns of request.Schema, in its types, and is not used once the next is asked for. Of the
// rest of the request, only Target, Scratch, Budget and Options count.
func WriteBatches(ctx context.Context, request Request, batches iter.Seq2[*vector.Batch, error]) (_ *Result, err error) {
	defer fault.Recover(&err)
	if err := request.Options.Order.Check(request.Schema); err != nil {
		return nil, err
	}
	result, err := request.inTwoSteps(ctx, func(r Request) (*Result, error) {
		w := &batchWriter{Request: &r, out: output{target: r.Target, options: &r.Options}}
		defer w.abandon()
		for batch, err := range batches {
			if err == nil {
				err = context.Cause(ctx)
			}
			if err == nil {
				err = w.add(batch)
			}
			if err != nil {
				return nil, err
			}
		}
		return w.finish()
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// batchWriter regroups batches of any length into blocklets, which are encoded side by side and written in order.
type batchWriter struct {
	*Request
	out      output
	filling  *gathered
	encoding []*gathered
	spare    *gathered
	total    int64
}

// gathered is the rows of one blocklet.
type gathered struct {
	pages       [][]vector.Vector // by page and column; those past the rows are only buffers
	rows, bytes int
	encoders    []format.ChunkEncoder
	chunks      []format.Chunk
	reserved    int64
	done        chan error
}

func (w *batchWriter) add(batch *vector.Batch) error {
	pageRows, limit := w.Options.Format.RowsPerPage(), w.Options.blockBytes()
	for start := 0; start < batch.Rows; {
		if w.filling == nil {
			w.filling = w.emptyBlocklet()
		}
		g := w.filling
		end := min(batch.Rows, start+pageRows-g.rows%pageRows)
		bytes := sizeOf(batch, start, end)
		// Long text may fill a blocklet before it fills a page.
		for end > start+1 && bytes > limit {
			end = (start + end) / 2
			bytes = sizeOf(batch, start, end)
		}
		w.copyRows(batch, start, end)
		g.rows, g.bytes, start = g.rows+end-start, g.bytes+bytes, end
		if g.bytes >= 2*limit || g.bytes >= limit && g.rows%pageRows == 0 {
			if err := w.endBlocklet(); err != nil {
				return err
			}
		}
	}
	return nil
}

func sizeOf(batch *vector.Batch, start, end int) int {
	bytes := 8 * (end - start) * len(batch.Columns)
	for _, v := range batch.Columns {
		if v.Type.IsText() {
			for _, span := range v.Spans[start:end] {
				bytes += span.Len()
			}
		}
	}
	return bytes
}

func (w *batchWriter) emptyBlocklet() *gathered {
	g := w.spare
	if w.spare = nil; g == nil {
		return &gathered{encoders: make([]format.ChunkEncoder, len(w.Schema)), done: make(chan error, 1)}
	}
	g.rows, g.bytes = 0, 0
	return g
}

// copyRows adds rows that fit the present page.
func (w *batchWriter) copyRows(batch *vector.Batch, start, end int) {
	g, pageRows := w.filling, w.Options.Format.RowsPerPage()
	if g.rows/pageRows == len(g.pages) {
		g.pages = append(g.pages, make([]vector.Vector, len(w.Schema)))
	}
	for i, v := range batch.Columns {
		page := &g.pages[g.rows/pageRows][i]
		if g.rows%pageRows == 0 {
			page.Reset(w.Schema[i].Type, 0)
		}
		page.ExtendRange(v, start, end)
	}
}

// endBlocklet encodes in the background if there is memory for that. It waits for neither
// memory nor a core, since the query that gives the rows may be holding both.
func (w *batchWriter) endBlocklet() error {
	g, inFlight := w.filling, work.Cores()-1
	w.filling, w.encoding = nil, append(w.encoding, g)
	if g.reserved = 2 * int64(g.bytes); !w.Budget.Work.TryReserve(g.reserved) {
		g.reserved, inFlight = 0, 0
	}
	go func() { g.done <- g.encode(w.Request) }()
	return w.writeUntil(inFlight)
}

func (g *gathered) encode(r *Request) (err error) {
	defer fault.Recover(&err)
	g.chunks = g.chunks[:0]
	for i, column := range r.Schema {
		e := &g.encoders[i]
		e.Reset(column.ID, column.Type, r.Options.Format.For(column.Name))
		for _, page := range g.pages[:(g.rows-1)/r.Options.Format.RowsPerPage()+1] {
			e.AppendPage(&page[i])
		}
		g.chunks = append(g.chunks, e.Finish())
	}
	return nil
}

// writeUntil writes the oldest blocklets until only so many are being encoded.
func (w *batchWriter) writeUntil(left int) error {
	for len(w.encoding) > left {
		g, err := w.awaitOldest()
		if err == nil {
			err = w.out.write(blocklet{rows: g.rows}, g.chunks)
		}
		if err != nil {
			return err
		}
		w.total, w.spare = w.total+int64(g.rows), g
	}
	return nil
}

func (w *batchWriter) awaitOldest() (*gathered, error) {
	g := w.encoding[0]
	w.encoding = w.encoding[1:]
	defer w.Budget.Work.Release(g.reserved)
	return g, <-g.done
}

func (w *batchWriter) abandon() {
	for len(w.encoding) > 0 {
		_, _ = w.awaitOldest() // the write has failed already
	}
}

func (w *batchWriter) finish() (*Result, error) {
	if w.filling != nil {
		if err := w.endBlocklet(); err != nil {
			return nil, err
		}
	}
	if err := w.writeUntil(0); err != nil {
		return nil, err
	}
	err := w.out.close(w.Schema)
	return &Result{Schema: w.Schema, Files: w.out.written(), Rows: w.total}, err
}
