package table

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/drop"
)

// rowWrite is a load whose rows come from a query.
type rowWrite struct {
	// Base is the version of the table that the write was decided on.
	Base *segment.Snapshot
	User uint32
	Plan *query.Plan
	// Schema, if set, replaces the table's. It must suit the rows that stay.
	Schema types.Schema
	// Columns names the table's column for each of the plan's; the others get their defaults. Nil means all, in order.
	Columns []string
	// File stands for a file's name in the table's history.
	File      string
	Overwrite bool
	// Updates says that the rows stand in for those that Amend deletes.
	Updates bool
	// Amend, if set, adds to the transaction before it is prepared.
	Amend func(*segment.Write)
}

// rowSource is the rows that a write takes.
type rowSource interface {
	Schema() types.Schema
	Batches(ctx context.Context, emit func(*vector.Batch) error) error
}

// writePlan stores a query's rows in one transaction. A value that its column cannot
// hold exactly fails it. It returns segment.ErrSchemaChanged and ErrConflict to the caller.
func (t *Table) writePlan(ctx context.Context, w rowWrite) error { return t.write(ctx, w, w.Plan) }

func (t *Table) write(ctx context.Context, w rowWrite, source rowSource) error {
	to, err := t.Destination(w.User, nil)
	if err != nil {
		return err
	}
	to.Overwrite = w.Overwrite
	f, err := newFitter(w, source.Schema())
	if err != nil {
		return err
	}
	return to.LoadRows(ctx, drop.Rows{Name: w.File, Base: w.Base, Schema: f.schema, Batches: f.batches(ctx, source), Updates: w.Updates, Amend: w.Amend})
}

// fitter turns a source's batches into the table's.
type fitter struct {
	schema  types.Schema // of the table after the write
	sources []int        // for each of its columns, the source's, or -1
	exact   exactCaster
	columns []vector.Vector
	out     vector.Batch
}

func newFitter(w rowWrite, given types.Schema) (f *fitter, err error) {
	f = &fitter{schema: slices.Clone(w.Base.Schema())}
	if w.Schema != nil {
		f.schema = slices.Clone(w.Schema)
	}
	if w.Columns != nil && len(w.Columns) != len(given) {
		return nil, fault.Invalid.Errorf("%d columns are named, but each row has %d values", len(w.Columns), len(given))
	}
	if len(f.schema) == 0 {
		if f.schema, err = schemaFor(given, w.Columns, w.Base.NextColumnID()); err != nil {
			return nil, err
		}
	}
	if f.sources, err = matchColumns(f.schema, w.Columns, len(given)); err != nil {
		return nil, err
	}
	for i, from := range f.sources {
		switch column := &f.schema[i]; {
		case from < 0:
		case column.Type.Kind == types.Null: // it has had no value yet
			column.Type = given[from].Type
		case !types.Convertible(given[from].Type, column.Type):
			return nil, fault.Invalid.Errorf("the column %q is %s and cannot take a %s", column.Name, column.Type, given[from].Type)
		}
	}
	if f.exact.clock, err = clockOf(w.Base); err != nil {
		return nil, err
	}
	f.columns = make([]vector.Vector, len(f.schema))
	f.out.Columns = make([]*vector.Vector, len(f.schema))
	return f, nil
}

// schemaFor gives a table that has no columns those of a result, under other names if there are any.
func schemaFor(given types.Schema, names []string, nextID types.ColumnID) (types.Schema, error) {
	if names == nil {
		names = given.Names()
	}
	schema := make(types.Schema, len(given))
	for i, column := range given {
		schema[i] = types.Column{ID: nextID + types.ColumnID(i), Name: names[i], Type: column.Type, Declared: column.Type.Kind != types.Null}
		schema[i].Inherited = (column.Type.IsString() || column.Type.IsNested()) && !column.Chosen()
	}
	return schema, checkColumnNames(schema)
}

// matchColumns returns, for each column of a table, its place among the values of a row, or -1.
func matchColumns(schema types.Schema, names []string, values int) ([]int, error) {
	if names == nil {
		if names = schema.Names(); values != len(names) {
			return nil, fault.Invalid.Errorf("the table has %d columns, but each row has %d values; to fill only some, name them after the table", len(names), values)
		}
	}
	sources := slices.Repeat([]int{-1}, len(schema))
	for from, name := range names {
		i := slices.IndexFunc(schema, func(c types.Column) bool { return c.Name == name })
		if i < 0 {
			i = slices.IndexFunc(schema, func(c types.Column) bool { return strings.EqualFold(c.Name, name) })
		}
		switch {
		case i < 0:
			return nil, fault.Invalid.Errorf("the table has no column %.80s; its schema.sql lists them", syntax.QuoteName(name))
		case sources[i] >= 0:
			return nil, fault.Invalid.Errorf("the column %q is named twice", name)
		}
		sources[i] = from
	}
	return sources, nil
}

var errAbandoned = errors.New("the rows are no longer wanted")

func (f *fitter) batches(ctx context.Context, source rowSource) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		wanted := true
		err := source.Batches(ctx, func(batch *vector.Batch) error {
			if err := f.fit(batch); err != nil {
				return err
			}
			if wanted = yield(&f.out, nil); !wanted {
				return errAbandoned
			}
			return nil
		})
		if wanted && err != nil {
			yield(nil, err)
		}
	}
}

func (f *fitter) fit(batch *vector.Batch) error {
	f.out.Rows = batch.Rows
	for i, column := range f.schema {
		v := &f.columns[i]
		switch from := f.sources[i]; {
		case from < 0:
			value, err := column.DefaultValue()
			if err != nil {
				return err
			}
			v.Fill(column.Type, value, batch.Rows)
		case batch.Columns[from].Type.Kind == types.Null:
			v.Fill(column.Type, types.NullValue, batch.Rows)
		case batch.Columns[from].Type == column.Type:
			v = batch.Columns[from]
		default:
			if err := f.exact.cast(v, batch.Columns[from], column.Type); err != nil {
				return fault.BadData.Errorf("the column %q: %w", column.Name, err)
			}
		}
		if column.NotNull && v.CountNulls() > 0 {
			return fault.BadData.Errorf("the column %q is NOT NULL, and a row has no value for it", column.Name)
		}
		f.out.Columns[i] = v
	}
	return nil
}
