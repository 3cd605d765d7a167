package loader

import (
	"cmp"
	"context"
	"iter"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/ordered"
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
		err := ordered.Run(ctx, r.Budget.Work, nil, func(ctx context.Context, line *ordered.Line[gathered]) error {
			w.line = line
			for batch, err := range batches {
				if err = cmp.Or(err, context.Cause(ctx)); err == nil {
					err = w.add(batch)
				}
				if err != nil {
					return err
				}
			}
			return w.endBlocklet()
		})
		if err == nil {
			err = w.out.close(w.Schema)
		}
		return &Result{Schema: w.Schema, Files: w.out.written(), Rows: w.total}, err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// batchWriter regroups batches of any length into blocklets, which are encoded side by side and written in order.
type batchWriter struct {
	*Request
	out     output
	line    *ordered.Line[gathered]
	filling *gathered
	total   int64
}

// gathered is the rows of one blocklet.
type gathered struct {
	pages       [][]vector.Vector // by page and column; those past the rows are only buffers
	rows, bytes int
	encoders    []format.ChunkEncoder
	chunks      []format.Chunk
}

func (w *batchWriter) add(batch *vector.Batch) error {
	pageRows, limit := w.Options.Format.RowsPerPage(), w.Options.blockBytes()
	for start := 0; start < batch.Rows; {
		if w.filling == nil {
			w.filling = w.line.Buffers()
			w.filling.rows, w.filling.bytes = 0, 0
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
	g := w.filling
	if w.filling = nil; g == nil {
		return nil
	}
	reserved, inFlight := 2*int64(g.bytes), work.Cores()-1
	if !w.Budget.Work.TryReserve(reserved) {
		reserved, inFlight = 0, 0
	}
	w.total += int64(g.rows)
	w.line.Start(ordered.Task[gathered]{
		Buffers: g, Reserved: reserved,
		Compute: func() error { return g.encode(w.Request) },
		Finish:  func() error { return w.out.write(blocklet{rows: g.rows}, g.chunks) },
	})
	return w.line.Await(inFlight)
}

func (g *gathered) encode(r *Request) error {
	g.chunks, g.encoders = g.chunks[:0], vector.Resize(g.encoders, len(r.Schema))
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
