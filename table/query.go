package table

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync/atomic"

	"example.com/tablefs/format/record"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/result"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/fit"
)

// Query is a plan bound to one snapshot of each table that it reads.
// [Rows], [Query.Batches] and [Query.WriteCSV] each run it anew on those snapshots. It must be closed.
type Query struct {
	engine *engine.Query
	closed atomic.Bool
}

func newQuery(q *engine.Query, err error) (*Query, error) {
	if err != nil {
		return nil, err
	}
	return &Query{engine: q}, nil
}

// Schema lists the columns of the result.
func (q *Query) Schema() types.Schema { return slices.Clone(q.engine.Plan.Schema()) }

// Rows runs a query and yields each row as a T: a struct whose fields name columns, a []any, or
// the value of the only column. Rows may be kept. An error is the last thing yielded.
func Rows[T any](ctx context.Context, q *Query) iter.Seq2[T, error] {
	return record.Decode[T](q.Schema(), q.Batches(ctx))
}

// Batches runs the query and yields its rows as vectors, which is the fastest way to compute on them.
// A batch must not be changed, and is valid until the next. An error is the last thing yielded.
func (q *Query) Batches(ctx context.Context) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		err := q.ready(ctx)
		if err == nil {
			err = q.engine.Plan.Batches(ctx, func(batch *vector.Batch) error {
				if batch.Rows > 0 && !yield(batch, nil) {
					return fit.ErrAbandoned
				}
				return q.ready(ctx)
			})
		}
		if err != nil && !errors.Is(err, fit.ErrAbandoned) {
			yield(nil, err)
		}
	}
}

// ready refuses a closed query, whose files may have been cleaned away.
func (q *Query) ready(ctx context.Context) error {
	if q.closed.Load() {
		return fault.Invalid.Errorf("the query is closed; close it only after reading its rows")
	}
	return context.Cause(ctx)
}

// WriteCSV runs the query and writes the bytes of its out.csv, header first, printing on all cores.
func (q *Query) WriteCSV(ctx context.Context, w io.Writer) (written int64, err error) {
	if err := q.ready(ctx); err != nil {
		return 0, err
	}
	file := q.engine.Result(result.Printed(render.CSV))
	defer file.Close()
	return file.WriteTo(ctx, w)
}

// Close releases the query's snapshots.
func (q *Query) Close() {
	if !q.closed.Swap(true) {
		q.engine.Close()
	}
}
