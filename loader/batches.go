package loader

import (
	"context"
	"iter"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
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
		w := newBatchWriter(&r)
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

// batchWriter regroups batches of any length into pages and blocklets.
type batchWriter struct {
	schema   types.Schema
	out      output
	pages    []vector.Vector
	encoders []format.ChunkEncoder

	pageRows    int
	rows, bytes int // of the blocklet
	total       int64
}

func newBatchWriter(r *Request) *batchWriter {
	w := &batchWriter{schema: r.Schema, out: output{target: r.Target, options: &r.Options}}
	w.pages, w.encoders = make([]vector.Vector, len(r.Schema)), make([]format.ChunkEncoder, len(r.Schema))
	for i, column := range r.Schema {
		w.pages[i].Reset(column.Type, 0)
	}
	return w
}

func (w *batchWriter) add(batch *vector.Batch) error {
	for row := range batch.Rows {
		for i, v := range batch.Columns {
			value := v.Value(row)
			w.pages[i].Append(value)
			w.bytes += 8 + len(value.Text)
		}
		w.pageRows++
		// Long text may fill a blocklet before it fills a page.
		if limit := w.out.options.blockBytes(); w.pageRows == w.out.options.Format.RowsPerPage() || w.bytes >= 2*limit {
			if w.endPage(); w.bytes < limit {
				continue
			}
			if err := w.endBlocklet(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *batchWriter) endPage() {
	for i, column := range w.schema {
		if w.rows == 0 {
			w.encoders[i].Reset(column.ID, column.Type, w.out.options.Format.For(column.Name))
		}
		w.encoders[i].AppendPage(&w.pages[i])
		w.pages[i].Reset(column.Type, 0)
	}
	w.rows, w.pageRows = w.rows+w.pageRows, 0
}

func (w *batchWriter) endBlocklet() error {
	chunks := make([]format.Chunk, len(w.encoders))
	for i := range chunks {
		chunks[i] = w.encoders[i].Finish()
	}
	rows := w.rows
	w.total, w.rows, w.bytes = w.total+int64(rows), 0, 0
	return w.out.write(blocklet{rows: rows}, chunks)
}

func (w *batchWriter) finish() (*Result, error) {
	if w.pageRows > 0 {
		w.endPage()
	}
	if w.rows > 0 {
		if err := w.endBlocklet(); err != nil {
			return nil, err
		}
	}
	err := w.out.close(w.schema)
	return &Result{Schema: w.schema, Files: w.out.written(), Rows: w.total}, err
}
