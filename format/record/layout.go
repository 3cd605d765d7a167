package record

import (
	"reflect"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// shape is how a Go row holds its cells.
type shape uint8

const (
	single     shape = iota // the row is the value of the only column
	named                   // a struct, or a pointer to one
	positional              // a []any
)

// layout says where in a Go row the columns of a schema are.
type layout struct {
	shape shape
	cells []cell
}

type cell struct {
	codec
	column   types.Column
	position int   // in the schema
	field    []int // in a struct
}

// layoutOf matches a type of row with a schema. When writing, a column that has no type yet takes its field's.
func layoutOf(row reflect.Type, schema types.Schema, writing bool) (l layout, err error) {
	g := rowType(row)
	fields := make([]*reflect.StructField, len(schema))
	switch {
	case isRecord(g):
		l.shape = named
		if fields, err = matchFields(g, schema.Names()); err != nil {
			return l, fault.Invalid.Wrap(err)
		}
	case g.Kind() == reflect.Slice && isAny(g.Elem()):
		l.shape = positional
		for i := range fields {
			fields[i] = &reflect.StructField{Type: g.Elem()}
		}
	case len(schema) == 1:
		fields[0] = &reflect.StructField{Type: g}
	default:
		return l, fault.Invalid.Errorf("a Go %s cannot be a row of %d columns; use a struct or []any", g, len(schema))
	}
	for i, field := range fields {
		if field == nil {
			continue
		}
		c := cell{column: schema[i], position: i, field: field.Index}
		if writing && c.column.Type.Kind == types.Null && !isAny(field.Type) {
			c.column.Type, err = columnType(field.Type, 0)
		}
		if err == nil {
			c.codec, err = codecFor(field.Type, c.column.Type)
		}
		if err != nil {
			return l, fault.Invalid.Errorf("the column %q: %w", c.column.Name, err)
		}
		l.cells = append(l.cells, c)
	}
	return l, nil
}

// in returns the cell's place in a row.
func (c *cell) in(row reflect.Value, s shape) reflect.Value {
	switch s {
	case named:
		return reflect.Indirect(row).FieldByIndex(c.field)
	case positional:
		return row.Index(c.position)
	}
	return row
}

func (c *cell) failure(row int64, err error) error {
	return fault.BadData.Errorf("row %d, column %q: %w", row, c.column.Name, err)
}

// Schema lists the columns that the Go row has values for, which are those of an encoded batch.
func (l *layout) Schema() (schema types.Schema) {
	for _, c := range l.cells {
		schema = append(schema, c.column)
	}
	return schema
}
