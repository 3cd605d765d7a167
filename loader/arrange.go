package loader

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/sorter"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

// arranger writes rows as data files, bucket by bucket and sorted within each.
// The sorter sees the bucket as one more column, after the schema's.
type arranger struct {
	format.Arrangement
	schema       types.Schema
	options      *Options
	blockletRows int
	out          output
}

// arrange writes the rows of finished files again, in the request's order.
func (r *Request) arrange(ctx context.Context, schema types.Schema, unsorted []Written) (_ []Written, err error) {
	a := &arranger{schema: schema, options: &r.Options}
	if a.Arrangement, err = r.Options.Order.arrangement(schema); err != nil {
		return nil, err
	}
	a.out = r.newOutput()
	a.out.arrangement = &a.Arrangement
	parts, err := a.partsOf(unsorted)
	if err != nil {
		return nil, err
	}
	onDisk := func() *scratch.File { return &scratch.File{Create: r.Scratch} }
	s := sorter.New(sorter.Options{Types: a.columnTypes(), Keys: a.keys(), Memory: r.Budget.Work, Scratch: onDisk, RunBytes: r.Options.RunBytes})
	defer s.Close()
	sort := s.Sort
	if r.Options.Order.Scope == BatchSort {
		sort = s.SortBatches
	}
	if err := sort(ctx, parts, a.encode); err != nil {
		return nil, err
	}
	if err := a.out.close(schema); err != nil {
		return nil, err
	}
	return a.out.written(), nil
}

func (a *arranger) columnTypes() (all []types.Type) {
	for _, column := range a.schema {
		all = append(all, column.Type)
	}
	if a.Buckets.Count > 0 {
		all = append(all, bucketType)
	}
	return all
}

func (a *arranger) keys() (keys []sorter.Key) {
	if a.Buckets.Count > 0 {
		keys = append(keys, sorter.Key{Column: len(a.schema)})
	}
	for _, column := range a.SortColumns {
		keys = append(keys, sorter.Key{Column: a.schema.Find(column.ID)})
	}
	return keys
}

// placed is a blocklet made of a run's rows from start up to end.
type placed struct {
	format.Placement
	start, end int
	chunks     []format.Chunk
}

type runEncoder struct {
	format.ChunkEncoder
	page vector.Vector
}

var spareEncoders memory.Pool[runEncoder]

func (a *arranger) encode(run *sorter.Run) (func() error, error) {
	e := spareEncoders.Get()
	defer spareEncoders.Put(e)
	blocklets, err := a.cut(run, &e.page)
	if err != nil {
		return nil, err
	}
	for _, key := range a.SortColumns {
		if err := run.Select(a.schema.Find(key.ID)); err != nil {
			return nil, err
		}
		for _, b := range blocklets {
			b.Start, b.End = append(b.Start, valueAt(run, b.start, &e.page)), append(b.End, valueAt(run, b.end-1, &e.page))
		}
	}
	for i, column := range a.schema {
		if err := run.Select(i); err != nil {
			return nil, err
		}
		for _, b := range blocklets {
			b.chunks = append(b.chunks, e.chunk(run, b, column, a.options.Format))
		}
	}
	return func() error { return a.write(blocklets) }, nil
}

func (e *runEncoder) chunk(run *sorter.Run, b *placed, column types.Column, options format.Options) format.Chunk {
	e.Reset(column.ID, column.Type, options.For(column.Name))
	for at, step := b.start, options.RowsPerPage(); at < b.end; at += step {
		run.Take(&e.page, at, min(at+step, b.end))
		e.AppendPage(&e.page)
	}
	return e.Finish().Clone()
}

func valueAt(run *sorter.Run, row int, buffer *vector.Vector) types.Value {
	run.Take(buffer, row, row+1)
	return buffer.Value(0)
}

// cut divides each bucket's rows evenly into blocklets, all but the last of whole pages.
func (a *arranger) cut(run *sorter.Run, buckets *vector.Vector) (blocklets []*placed, err error) {
	if a.Buckets.Count == 0 {
		buckets.Fill(bucketType, types.Value{}, run.Rows())
	} else if err = run.Select(len(a.schema)); err != nil {
		return nil, err
	} else {
		run.Take(buckets, 0, run.Rows())
	}
	page := a.options.Format.RowsPerPage()
	for start, end := 0, 0; start < run.Rows(); start = end {
		for end < run.Rows() && buckets.Ints[end] == buckets.Ints[start] {
			end++
		}
		count := max(1, (end-start+a.blockletRows/2)/a.blockletRows)
		step := ((end-start-1)/count/page + 1) * page
		for at := start; at < end; at += step {
			blocklets = append(blocklets, &placed{Placement: format.Placement{Bucket: int(buckets.Ints[start])}, start: at, end: min(at+step, end)})
		}
	}
	return blocklets, nil
}

func (a *arranger) write(blocklets []*placed) error {
	for _, b := range blocklets {
		if err := a.out.write(blocklet{rows: b.end - b.start}, b.chunks); err != nil {
			return err
		}
		a.out.files[len(a.out.files)-1].writer.Place(b.Placement)
	}
	return nil
}
