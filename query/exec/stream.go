package exec

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/sqlfilter"
)

// Env is what the operators of one query share.
type Env struct {
	Slots   int // the length of every batch's Columns
	Memory  *memory.Share
	Scratch scratch.Create
}

// NewFile starts a place for bytes that stay in memory while there is room. Half
// of the memory is left to operators that have no cheap way to spill.
func (e *Env) NewFile() *scratch.File {
	return &scratch.File{Room: &memory.Allowance{Share: e.Memory, Most: max(e.Memory.Limit()/2, 1)}, Create: func() (disk.File, error) {
		metrics.Spills.Add(1)
		return e.Scratch()
	}}
}

// Stream is an operator's rows. They come in phases, and the parts of a phase can
// be read in parallel. Their order is that of phases, then parts, then batches.
// An operator that must see all of its input first does so in Next.
type Stream interface {
	// Next ends the current phase, all of whose parts have been read, and returns
	// the number of parts in the next, or 0 at the end. It may call work.Each.
	Next(ctx context.Context) (parts int, err error)
	// Read passes one part's rows to emit. A worker, numbered below work.Cores,
	// reads one part at a time and holds a core meanwhile, so it must not wait for other work.
	// A source of many batches calls work.Yield between them.
	Read(ctx context.Context, worker, part int, emit Emit) error
	// Close frees the stream and its inputs, whether or not they were read to the end.
	Close()
}

// Emit takes a batch of 1 to about 2,048 rows, whose columns are indexed by slot.
// The batch is valid only during the call. The callee may fill other slots, but
// changes no vector and not the number of rows.
type Emit func(*vector.Batch) error

// Sink takes a stream's rows on all cores. Parts are numbered on across phases,
// and each worker meets its parts in rising order.
type Sink struct {
	Take Take
	End  func(ctx context.Context, worker, part int) error // if set, follows each part
}

// Take is Emit for a Sink.
type Take func(ctx context.Context, worker, part int, batch *vector.Batch) error

// Drain reads a whole stream.
func (to Sink) Drain(ctx context.Context, s Stream) error {
	for first := 0; ; {
		parts, err := s.Next(ctx)
		if parts == 0 || err != nil {
			return err
		}
		err = work.EachLong(ctx, parts, func(ctx context.Context, worker, part int) error {
			err := s.Read(ctx, worker, part, func(batch *vector.Batch) error { return to.Take(ctx, worker, first+part, batch) })
			if err == nil && to.End != nil {
				err = to.End(ctx, worker, first+part)
			}
			return err
		})
		if err != nil {
			return err
		}
		first += parts
	}
}

// Drain passes a whole stream to the Take of a Sink.
func Drain(ctx context.Context, s Stream, take Take) error {
	return Sink{Take: take}.Drain(ctx, s)
}

// Assignment gives a column the value of an expression.
type Assignment struct {
	Column Column
	Expr   sqlfilter.Expr
}

// SortKey is one term of ORDER BY.
type SortKey struct {
	Expr                   sqlfilter.Expr
	Descending, NullsFirst bool
}

// Column is a slot with its name and type.
type Column = *sqlfilter.ColumnRef

// KeyExprs returns the expression of each key.
func KeyExprs(keys []SortKey) []sqlfilter.Expr {
	exprs := make([]sqlfilter.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// Order asks for some columns, sorted by some keys.
type Order struct {
	Columns []Column
	Keys    []SortKey
	Top     int64 // only so many rows are needed, or 0 for all
}

// Output is the batch that one worker of an operator fills and emits. The zero value is ready for use.
type Output struct {
	batch   vector.Batch
	vectors []vector.Vector
}

// Batch returns a batch with a vector of its own, to be filled, in the slot of each column.
func (o *Output) Batch(env *Env, columns []Column, rows int) *vector.Batch {
	if o.batch.Columns == nil {
		o.batch.Columns, o.vectors = make([]*vector.Vector, env.Slots), make([]vector.Vector, len(columns))
	}
	for i, column := range columns {
		o.batch.Columns[column.Index] = &o.vectors[i]
	}
	o.batch.Rows = rows
	return &o.batch
}

// Take returns the listed rows of some columns of a batch, whose text it borrows.
func (o *Output) Take(env *Env, columns []Column, src *vector.Batch, rows []uint32) *vector.Batch {
	batch := o.Batch(env, columns, len(rows))
	for _, column := range columns {
		batch.Columns[column.Index].TakeCoded(src.Columns[column.Index], rows)
	}
	return batch
}
