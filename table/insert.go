package table

import (
	"context"
	"fmt"
	"iter"

	"example.com/tablefs/format"
	"example.com/tablefs/format/record"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/engine"
)

// Insert adds rows to a table, all or none. They are durable and visible when it returns.
//
// A row is a struct whose fields name columns, a []any of every column in order, or the value of the
// only column. Columns that have no field get their defaults. A table with no columns yet takes those
// of the struct. Each call is one load, so pass many rows at a time.
func Insert[T any](ctx context.Context, t *Table, rows []T) error {
	return aboutInsert(t, t.engine.Stored.RetryWithPriority(ctx, func(ctx context.Context) error { return insertRows(ctx, t, record.All(rows)) }))
}

// InsertFrom is Insert for any number of rows, which it reads once and does not keep. An error
// from rows ends it with nothing added. It fails with ErrBusy if another writer changes the
// table's columns meanwhile.
func InsertFrom[T any](ctx context.Context, t *Table, rows iter.Seq2[T, error]) error {
	err := insertRows(ctx, t, rows)
	if segment.IsConflict(err) {
		err = fault.Busy.Wrap(err)
	}
	return aboutInsert(t, err)
}

func aboutInsert(t *Table, err error) error {
	if err != nil {
		return fmt.Errorf("cannot insert into %q: %w", t.Name(), err)
	}
	return nil
}

func insertRows[T any](ctx context.Context, t *Table, rows iter.Seq2[T, error]) error {
	base, err := t.engine.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer base.Close()
	schema := base.Schema()
	if len(schema) == 0 {
		if schema, err = record.SchemaOf[T](); err != nil {
			return err
		}
	}
	encoder, err := record.NewEncoder[T](schema)
	if err != nil {
		return err
	}
	return t.engine.Write(ctx, engine.RowWrite{User: access.UserOf(ctx), Base: base, Columns: encoder.Schema().Names(), File: "(INSERT)"}, goRows[T]{encoder, rows})
}

// goRows is the fit.Source of a program's values.
type goRows[T any] struct {
	*record.Encoder[T]
	rows iter.Seq2[T, error]
}

func (g goRows[T]) Batches(_ context.Context, emit func(*vector.Batch) error) error {
	return g.Encode(g.rows, format.PageRows, emit)
}
