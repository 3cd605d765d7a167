package fit

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

// Source is the rows that a write takes.
type Source interface {
	Schema() types.Schema
	Batches(ctx context.Context, emit func(*vector.Batch) error) error
}

// Rows turns a source's batches into the table's.
type Rows struct {
	Schema  types.Schema // of the table after the write
	sources []int        // for each of its columns, the source's, or -1
	exact   Caster
	columns []vector.Vector
	out     vector.Batch
}

func (f *Rows) Batches(ctx context.Context, source Source) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		wanted := true
		err := source.Batches(ctx, func(batch *vector.Batch) error {
			if err := f.fit(batch); err != nil {
				return err
			}
			if wanted = yield(&f.out, nil); !wanted {
				return ErrAbandoned
			}
			return nil
		})
		if wanted && err != nil {
			yield(nil, err)
		}
	}
}

func (f *Rows) fit(batch *vector.Batch) error {
	f.out.Rows = batch.Rows
	for i, column := range f.Schema {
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
			if err := f.exact.Cast(v, batch.Columns[from], column.Type); err != nil {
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

// NewRows fits rows of the given columns to a table. The schema, if set, replaces the table's; names, if set, say where each column goes.
func NewRows(base *segment.Snapshot, schema types.Schema, names []string, given types.Schema) (f *Rows, err error) {
	f = &Rows{Schema: slices.Clone(base.Schema())}
	if schema != nil {
		f.Schema = slices.Clone(schema)
	}
	if names != nil && len(names) != len(given) {
		return nil, fault.Invalid.Errorf("%d columns are named, but each row has %d values", len(names), len(given))
	}
	if len(f.Schema) == 0 {
		if f.Schema, err = schemaFor(given, names, base.NextColumnID()); err != nil {
			return nil, err
		}
	}
	if f.sources, err = MatchColumns(f.Schema, names, len(given)); err != nil {
		return nil, err
	}
	for i, from := range f.sources {
		switch column := &f.Schema[i]; {
		case from < 0:
		case column.Type.Kind == types.Null: // it has had no value yet
			column.Type = given[from].Type
		case !types.Convertible(given[from].Type, column.Type):
			return nil, fault.Invalid.Errorf("the column %q is %s and cannot take a %s", column.Name, column.Type, given[from].Type)
		}
	}
	if f.exact.Clock, err = ClockOf(base); err != nil {
		return nil, err
	}
	f.columns = make([]vector.Vector, len(f.Schema))
	f.out.Columns = make([]*vector.Vector, len(f.Schema))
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
	return schema, CheckColumnNames(schema)
}

// MatchColumns returns, for each column of a table, its place among the values of a row, or -1.
func MatchColumns(schema types.Schema, names []string, values int) ([]int, error) {
	if names == nil {
		if names = schema.Names(); values != len(names) {
			return nil, fault.Invalid.Errorf("the table has %d columns, but each row has %d values; to fill only some, name them after the table", len(names), values)
		}
	}
	sources := slices.Repeat([]int{-1}, len(schema))
	for from, name := range names {
		i := from // in the table's order, thousands of names need no search
		if i >= len(schema) || schema[i].Name != name {
			i = slices.IndexFunc(schema, func(c types.Column) bool { return c.Name == name })
		}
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

// CheckColumnNames refuses names that no file's header could match.
func CheckColumnNames(columns types.Schema) error {
	if len(columns) > limits.Columns {
		return fault.TooLarge.Errorf("a table has at most %d columns", limits.Columns)
	}
	taken := map[string]bool{}
	for _, name := range columns.Names() {
		key := strings.ToLower(name)
		switch {
		case len(name) > limits.NameBytes:
			return fault.TooLarge.Errorf("a column's name has at most %d bytes, and %.40q... has more", limits.NameBytes, name)
		case name == "" || name != strings.TrimSpace(name):
			return fault.Invalid.Errorf("%q cannot name a column: a name is not empty and has no space around it", name)
		case key == types.LoadColumn.Name || key == types.FileColumn.Name:
			return fault.Invalid.Errorf("every table has a hidden column %q; choose another name", key)
		case taken[key]:
			return fault.Invalid.Errorf("the column %q is named twice; names must differ in more than letter case", name)
		}
		taken[key] = true
	}
	return nil
}

var ErrAbandoned = errors.New("the rows are no longer wanted")
