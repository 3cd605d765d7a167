package loader

import (
	"cmp"
	"context"
	"iter"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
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
		w := &batchWriter{Request: &r, out: r.newOutput()}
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
	encoder     format.ChunkEncoder
	chunks      []format.Chunk
}

// reset keeps at most so much room for text. Otherwise each page would keep room for the longest value that it ever held.
func (g *gathered) reset(room int) {
	g.rows, g.bytes = 0, 0
	for _, page := range g.pages {
		for i := range page {
			if room -= cap(page[i].Data); room < 0 {
				room, page[i] = room+cap(page[i].Data), vector.Vector{}
			}
		}
	}
}

func (w *batchWriter) add(batch *vector.Batch) error {
	pageRows, limit := w.Options.Format.RowsPerPage(), w.Options.blockBytes()
	for start := 0; start < batch.Rows; {
		if w.filling == nil {
			w.filling = w.line.Buffers()
			w.filling.reset(2 * limit)
		}
		g := w.filling
		// Long text may fill a blocklet before it fills a page.
		piece := vector.Fit(batch.Columns, start, min(batch.Rows, start+pageRows-g.rows%pageRows), 0, min(limit, vector.BatchBytes))
		end, bytes := piece.End, piece.Bytes
		if piece.Text > max(limit, limits.Row.Bytes()) {
			return fault.TooLarge.Errorf("a row is over %v", limits.Row)
		}
		w.copyRows(batch, start, end)
		g.rows, g.bytes, start = g.rows+end-start, g.bytes+bytes, end
		if g.bytes >= 2*limit || g.bytes >= limit && (g.rows%pageRows == 0 || g.rows < pageRows/2) {
			if err := w.endBlocklet(); err != nil {
				return err
			}
		}
	}
	return nil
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
	const copies = 4 // the rows, a page as it is encoded, the encoder's chunk and its clone
	reserved, inFlight := copies*int64(g.bytes)+2<<10*int64(len(w.Schema)), work.Cores()-1
	if reserved > w.Budget.Work.Limit()/2 || !w.Budget.Work.TryReserve(reserved) {
		reserved, inFlight = 0, 0
	}
	if g.bytes > 2*w.Options.blockBytes()+vector.BatchBytes { // a very long row
		defer w.line.DropSpares()
		inFlight = 0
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
	e := &g.encoder
	g.chunks = g.chunks[:0]
	for i, column := range r.Schema {
		e.Reset(column.ID, column.Type, r.Options.Format.For(column.Name))
		for _, page := range g.pages[:(g.rows-1)/r.Options.Format.RowsPerPage()+1] {
			e.AppendPage(&page[i])
		}
		g.chunks = append(g.chunks, e.Finish().Clone())
	}
	return nil
}
