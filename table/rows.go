package table

import (
	"context"
	"errors"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/format/record"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/result"
	"example.com/tablefs/sqlfilter/syntax"
)

// Select queries some columns of the table as it is now, or all if there are none. The columns are
// exact names, never SQL. Where is an SQL condition with a ? for each argument, or "" for every row.
func (t *Table) Select(ctx context.Context, columns []string, where string, args ...any) (*Query, error) {
	name, items := t.Name(), []string{"*"}
	if len(columns) > 0 {
		items = make([]string, len(columns))
	}
	for i, column := range columns {
		items[i] = syntax.QuoteExact(column)
	}
	sql := "SELECT " + strings.Join(items, ", ") + " FROM " + syntax.QuoteExact(name)
	if where != "" {
		sql += " WHERE " + where
	}
	parsed, err := parseQuery(sql, args)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	c := t.store.newCatalog(ctx)
	c.Pin(name, snapshot)
	return c.queryOf(parsed)
}

func parseQuery(sql string, args []any) (*syntax.Query, error) {
	arguments, err := argumentsOf(args)
	if err != nil {
		return nil, err
	}
	return syntax.ParseQuery(sql, arguments...)
}

func argumentsOf(args []any) (_ []syntax.Argument, err error) {
	arguments := make([]syntax.Argument, len(args))
	for i, arg := range args {
		if arguments[i], err = argumentOf(arg); err != nil {
			return nil, fault.Invalid.Errorf("argument %d: %w", i+1, err)
		}
	}
	return arguments, nil
}

func argumentOf(arg any) (a syntax.Argument, err error) {
	if a.Type, a.Value, err = record.ValueOf(arg); err != nil || a.Value.Null {
		return a, err
	}
	switch held := record.Held(arg); a.Type.Kind {
	case types.TimestampTZ:
		moment, ok := reflect.TypeAssert[time.Time](held)
		a.InUTC = ok && moment.Location() == time.UTC
	case types.Array:
		a.Items = make([]syntax.Argument, held.Len())
		for i := 0; err == nil && i < len(a.Items); i++ {
			a.Items[i], err = argumentOf(held.Index(i).Interface())
		}
	}
	return a, err
}

// Schema lists the table's columns as they are now.
func (t *Table) Schema(ctx context.Context) (types.Schema, error) {
	snapshot, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return slices.Clone(snapshot.Schema()), nil
}

// Schema lists the columns of the result.
func (q *Query) Schema() types.Schema { return slices.Clone(q.Plan.Schema()) }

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
			err = q.Plan.Batches(ctx, func(batch *vector.Batch) error {
				if batch.Rows > 0 && !yield(batch, nil) {
					return errAbandoned
				}
				return q.ready(ctx)
			})
		}
		if err != nil && !errors.Is(err, errAbandoned) {
			yield(nil, err)
		}
	}
}

// WriteCSV runs the query and writes the bytes of its out.csv, header first, printing on all cores.
func (q *Query) WriteCSV(ctx context.Context, w io.Writer) (written int64, err error) {
	if err := q.ready(ctx); err != nil {
		return 0, err
	}
	file := q.Result(result.Printed(render.CSV))
	defer file.Close()
	return file.WriteTo(ctx, w)
}

// ready refuses a closed query, whose files may have been cleaned away.
func (q *Query) ready(ctx context.Context) error {
	if q.closed.Load() {
		return fault.Invalid.Errorf("the query is closed; close it only after reading its rows")
	}
	return context.Cause(ctx)
}
