package exec

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/work"
)

// Pieces divides batches for a worker that copies or prints their rows. The rows of a batch may share
// their text, so a copy can be far larger than the batch. The zero value is ready for use.
type Pieces struct {
	RowBytes int // that each row takes beside its values
	Largest  int // the bytes of the largest piece so far
	slicer   vector.Slicer
	vectors  []*vector.Vector
}

// SmallBytes is the most that a task reads or prints at once without asking for room.
func SmallBytes() int { return max(limits.Row.Bytes()/6, 1<<20) }

// RoomFor is what a task needs to carry some rows of so many bytes to a file. It asks for all of that at
// the start, since one that waits for more holds what it has read. Rows that can be divided need fewer copies.
func RoomFor(bytes, rows int) int64 {
	if bytes/rows > vector.BatchBytes/2 {
		return 6 * int64(bytes)
	}
	return 3*int64(bytes) + 4*vector.BatchBytes
}

// Each passes on a batch, all of whose columns are to be copied, in pieces of about vector.BatchBytes.
func (p *Pieces) Each(ctx context.Context, batch *vector.Batch, emit Emit) error {
	return p.each(ctx, batch, batch.Columns, emit)
}

// EachOf is Each for some columns.
func (p *Pieces) EachOf(ctx context.Context, columns []Column, batch *vector.Batch, emit Emit) error {
	p.vectors = p.vectors[:0]
	for _, column := range columns {
		p.vectors = append(p.vectors, batch.Columns[column.Index])
	}
	return p.each(ctx, batch, p.vectors, emit)
}

func (p *Pieces) each(ctx context.Context, batch *vector.Batch, vectors []*vector.Vector, emit Emit) (err error) {
	defer p.slicer.Forget()
	defer clear(p.vectors)
	for start := 0; start < batch.Rows && err == nil; {
		piece := vector.Fit(vectors, start, batch.Rows, p.RowBytes, vector.BatchBytes)
		switch p.Largest = max(p.Largest, piece.Bytes); {
		case piece.Bytes > vector.BatchBytes && piece.Text > limits.Row.Bytes():
			return fault.TooLarge.Errorf("a row is over %v; select fewer columns, or parts of them", limits.Row)
		case piece.Bytes > vector.BatchBytes:
			err = work.Enlarge(ctx, RoomFor(piece.Bytes, 1))
		}
		if err == nil && start > 0 {
			err = work.Yield(ctx)
		}
		if start = piece.End; err == nil {
			err = emit(p.slicer.Slice(batch, piece.Start, piece.End))
		}
	}
	return err
}

// CheckKeys refuses a row whose keys are too long to sort, group or join by.
func CheckKeys(keys []*vector.Vector, rows int) error {
	most, held := limits.Key.Bytes(), 0
	for _, v := range keys {
		held += len(v.Data)
	}
	for start := 0; start < rows && held > most; {
		piece := vector.Fit(keys, start, rows, -8*len(keys), most)
		if start = piece.End; piece.Text > most {
			return fault.TooLarge.Errorf("a value to sort, group or join by, or to compare with others, is over %v; use a part of it, as with left(text, 1000)", limits.Key)
		}
	}
	return nil
}

// makeRoom comes before the reading of some rows that were set aside.
func makeRoom(ctx context.Context, bytes int) error {
	if bytes <= max(SmallBytes(), vector.BatchBytes*9/8) {
		return nil
	}
	return work.Enlarge(ctx, RoomFor(bytes, 1))
}
