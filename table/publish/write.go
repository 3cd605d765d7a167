package publish

import (
	"context"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/tablefs/format"
	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/table/publish/delta"
)

const (
	// mostWorkerBytes covers a row group of full size, the blocklet being read, and an upload's buffers.
	mostWorkerBytes  = 256 << 20
	leastWorkerBytes = 64 << 20
	// groupShare is the part of a worker's memory that the values of its row group may take.
	groupShare = 3
)

// writeFiles writes the files for a version, on as many cores as the memory allows.
func (p *publisher) writeFiles(ctx context.Context, s *source, schema *delta.Schema, version int64, spans []span) (added []*delta.Add, rows int64, err error) {
	if len(spans) == 0 {
		return nil, 0, nil
	}
	budget := s.Budget()
	workers := int(max(1, min(int64(min(len(spans), work.Cores())), budget.Work.Limit()/leastWorkerBytes)))
	share := min(s.workerBytes(spans), budget.Work.Limit()/int64(workers))
	if err := budget.Work.Reserve(ctx, share*int64(workers)); err != nil {
		return nil, 0, err
	}
	defer budget.Work.Release(share * int64(workers))

	added = make([]*delta.Add, len(spans))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	var written atomic.Int64
	for i, of := range spans {
		// Not work.Each: a stalled upload must not keep a core from loads and queries.
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			w := fileWriter{source: s, schema: schema, groupLimit: share / groupShare}
			add := &delta.Add{Path: p.dataName(version), PartitionValues: map[string]string{}, Tags: s.tags(of)}
			err = context.Cause(ctx)
			if err == nil {
				err = p.place.Put(ctx, add.Path, func(out io.Writer) error { return w.write(ctx, out, of) })
			}
			if err != nil {
				return err
			}
			add.Size, add.ModificationTime = w.out.Size(), p.now().UnixMilli()
			add.Stats, added[i] = schema.Stats(w.out.Rows(), w.out.Statistics()), add
			written.Add(w.out.Rows())
			return nil
		})
	}
	err = group.Wait()
	return added, written.Load(), err
}

// workerBytes is the memory that writing any of the files can put to use.
func (s *source) workerBytes(spans []span) int64 {
	const expansion = 16 // generous, from stored bytes to those in memory
	var bytes int64
	for _, of := range spans {
		for _, p := range s.pieces[of.start:of.end] {
			bytes += p.bytes
		}
	}
	return min(leastWorkerBytes+expansion*bytes, mostWorkerBytes)
}

// fileWriter turns pieces into one Parquet file.
type fileWriter struct {
	source     *source
	schema     *delta.Schema
	groupLimit int64

	out     *parquet.Writer
	encoder *parquet.Encoder

	reader format.RowReader
	shown  []uint32
	batch  vector.Batch
}

func (w *fileWriter) write(ctx context.Context, out io.Writer, of span) (err error) {
	if w.out, err = parquet.NewWriter(out, w.schema.Stored); err != nil {
		return err
	}
	w.encoder = w.out.NewEncoder()
	for range w.schema.Stored {
		w.batch.Columns = append(w.batch.Columns, new(vector.Vector))
	}
	for _, p := range w.source.pieces[of.start:of.end] {
		if err := w.copyPiece(ctx, p); err != nil {
			return err
		}
	}
	if err := w.endGroup(); err != nil {
		return err
	}
	return w.out.Close()
}

func (w *fileWriter) copyPiece(ctx context.Context, p piece) error {
	files, err := w.source.Files(p.segment)
	if err != nil {
		return err
	}
	file := files[p.file]
	mask, err := w.source.Hidden(p.segment, p.file)
	if err == nil {
		err = w.reader.Open(file, p.blocklet, w.source.Schema())
	}
	for page := 0; err == nil && page < file.Pages(p.blocklet); page++ {
		first, rows := file.FirstRow(p.blocklet)+int64(page*file.PageRows()), file.PageLen(p.blocklet, page)
		if err = w.copyPage(page, first, rows, mask); err == nil {
			err = context.Cause(ctx)
		}
	}
	return err
}

func (w *fileWriter) copyPage(page int, first int64, rows int, mask *index.Hidden) error {
	var only []uint32
	if w.batch.Rows = rows - int(mask.CountIn(first, first+int64(rows))); w.batch.Rows == 0 {
		return nil
	} else if w.batch.Rows < rows {
		w.shown = w.shown[:0]
		for row := range rows {
			if !mask.Has(first + int64(row)) {
				w.shown = append(w.shown, uint32(row))
			}
		}
		only = w.shown
	}
	for i, to := range w.batch.Columns {
		if err := w.reader.Read(to, i, page, only, w.schema.Stored[i].Type); err != nil {
			return err
		}
	}
	if err := w.encoder.Append(&w.batch); err != nil || !w.encoder.Full() && w.encoder.Bytes() < w.groupLimit {
		return err
	}
	return w.endGroup()
}

func (w *fileWriter) endGroup() error {
	if err := w.encoder.Seal(); err != nil {
		return err
	}
	return w.encoder.Flush()
}
