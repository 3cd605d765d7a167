package record

import (
	"fmt"
	"reflect"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// naturalType is the Go type that holds every value of a column but NULL.
func naturalType(t types.Type) reflect.Type {
	switch {
	case t.Kind == types.Boolean:
		return reflect.TypeFor[bool]()
	case t.IsInteger():
		return reflect.TypeFor[int64]()
	case t.Kind == types.Double:
		return reflect.TypeFor[float64]()
	case t.IsTime():
		return timeType
	case t.Kind == types.Binary:
		return reflect.TypeFor[[]byte]()
	case t.Kind == types.Array:
		return reflect.TypeFor[[]any]()
	}
	return reflect.TypeFor[string]()
}

var typesByKind = map[reflect.Kind]types.Type{
	reflect.Bool: types.Of(types.Boolean), reflect.String: types.Of(types.String),
	reflect.Int8: types.Of(types.SmallInt), reflect.Uint8: types.Of(types.SmallInt), reflect.Int16: types.Of(types.SmallInt),
	reflect.Uint16: types.Of(types.Int), reflect.Int32: types.Of(types.Int),
	reflect.Uint32: types.Of(types.BigInt), reflect.Int64: types.Of(types.BigInt), reflect.Int: types.Of(types.BigInt),
	reflect.Uint64: types.DecimalOf(20, 0), reflect.Uint: types.DecimalOf(20, 0),
	reflect.Float32: types.Of(types.Double), reflect.Float64: types.Of(types.Double),
}

// columnType is the type of column that holds every value of a Go type.
func columnType(g reflect.Type, depth int) (types.Type, error) {
	if depth > 2*limits.TypeDepth { // a pointer may stand between two levels
		return types.Type{}, fmt.Errorf("a Go %s is nested more than %d deep", g, limits.TypeDepth)
	}
	if t, ok := typesByKind[g.Kind()]; ok {
		return t, nil
	}
	switch kind := g.Kind(); {
	case kind == reflect.Pointer:
		return columnType(g.Elem(), depth+1)
	case isSQLNull(g):
		return columnType(g.Field(0).Type, depth+1)
	case g == timeType:
		return types.Of(types.TimestampTZ), nil
	case isTextual(g):
		return types.Of(types.String), nil
	case isBytes(g):
		return types.Of(types.Binary), nil
	case kind == reflect.Slice || kind == reflect.Map || kind == reflect.Struct:
		t, err := nestedType(g, depth+1)
		if err != nil {
			return t, err
		}
		return t, t.Problem()
	}
	return types.Type{}, fmt.Errorf("no type of column follows from a Go %s", g)
}

func nestedType(g reflect.Type, depth int) (types.Type, error) {
	if g.Kind() == reflect.Struct {
		fields, err := fieldTypes(g, depth)
		if err != nil {
			return types.Type{}, err
		}
		return types.StructOf(fields...), nil
	}
	element, err := columnType(g.Elem(), depth)
	if err != nil || g.Kind() == reflect.Slice {
		return types.ArrayOf(element), err
	}
	key, err := columnType(g.Key(), depth)
	return types.MapOf(key, element), err
}

func fieldTypes(g reflect.Type, depth int) ([]types.Field, error) {
	fields, err := fieldsOf(g)
	typed := make([]types.Field, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		typed[i].Name = fields[i].Name
		typed[i].Type, err = columnType(fields[i].Type, depth)
		if err != nil && depth == 0 {
			err = fmt.Errorf("the field %s: %w", fields[i].Name, err)
		}
	}
	return typed, err
}

// SchemaOf returns a column for each field of the struct T.
func SchemaOf[T any]() (types.Schema, error) {
	g := rowType(reflect.TypeFor[T]())
	if !isRecord(g) {
		return nil, fault.Invalid.Errorf("a Go %s names no columns; use a struct, or declare them first", g)
	}
	fields, err := fieldTypes(g, 0)
	schema := make(types.Schema, len(fields))
	for i, field := range fields {
		schema[i] = types.Column{Name: field.Name, Type: field.Type}
	}
	return schema, fault.Invalid.Wrap(err)
}

// ValueOf converts one Go value, whose type decides the column type.
func ValueOf(value any) (types.Type, types.Value, error) {
	if value == nil {
		return types.Of(types.Null), types.NullValue, nil
	}
	t, err := columnType(reflect.TypeOf(value), 0)
	if err != nil {
		return t, types.Value{}, err
	}
	c, err := codecFor(reflect.TypeOf(value), t)
	if err != nil {
		return t, types.Value{}, err
	}
	v, err := c.encode(reflect.ValueOf(value))
	return t, v, err
}

// Held returns what a value that ValueOf accepts, and that is not NULL, holds behind any pointer or sql.Null.
func Held(value any) reflect.Value {
	for held := reflect.ValueOf(value); ; {
		switch {
		case held.Kind() == reflect.Pointer:
			held = held.Elem()
		case isSQLNull(held.Type()):
			held = held.Field(0)
		default:
			return held
		}
	}
}
