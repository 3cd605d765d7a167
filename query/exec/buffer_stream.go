package exec

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
)

// block is some packed rows. A limit narrows it to those from skip up to skip+rows.
type block struct {
	scratch.Block
	part       int
	skip, rows int
	narrowed   bool
}

type bufferStream struct {
	buffer  *Buffer
	readers []blockReader
}

type blockReader struct {
	whole, narrowed Output
	fetched         []byte
	rows            []uint32
}

func (s *bufferStream) Next(context.Context) (int, error) {
	if s.readers != nil {
		return 0, nil
	}
	s.readers = make([]blockReader, work.Cores())
	if err := s.buffer.finish(); err != nil {
		return 0, err
	}
	return (len(s.buffer.blocks) + blocksPerPart - 1) / blocksPerPart, nil
}

func (s *bufferStream) Read(ctx context.Context, worker, part int, emit Emit) error {
	defer work.Shed(ctx, &s.readers[worker])
	blocks := s.buffer.blocks
	for _, block := range blocks[part*blocksPerPart : min((part+1)*blocksPerPart, len(blocks))] {
		batch, err := s.readers[worker].read(ctx, s.buffer, block)
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *bufferStream) Close() {}

func (r *blockReader) read(ctx context.Context, b *Buffer, block block) (*vector.Batch, error) {
	if err := makeRoom(ctx, block.Size()); err != nil {
		return nil, err
	}
	data, err := b.store.Get(block.Block, &r.fetched)
	if err != nil {
		return nil, err
	}
	batch := r.whole.Batch(b.env, b.columns, block.rows)
	for _, column := range b.columns {
		data = unpack(batch.Columns[column.Index], column.Type(), data)
	}
	if !block.narrowed {
		return batch, nil
	}
	r.rows = vector.Resize(r.rows, block.rows)
	for i := range r.rows {
		r.rows[i] = uint32(block.skip + i)
	}
	return r.narrowed.Take(b.env, b.columns, batch, r.rows), nil
}

// Each passes all the rows to emit in order, on the caller's goroutine.
func (b *Buffer) Each(ctx context.Context, emit Emit) error {
	s := b.Stream()
	parts, err := s.Next(ctx)
	for part := 0; part < parts && err == nil; part++ {
		if err = context.Cause(ctx); err == nil {
			err = s.Read(ctx, 0, part, emit)
		}
	}
	return err
}
