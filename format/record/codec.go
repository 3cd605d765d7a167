package record

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"time"

	"example.com/tablefs/format/types"
)

// codec converts between one Go type and one column type.
type codec struct {
	encode func(src reflect.Value) (types.Value, error)
	// decode fills a zero, addressable dst from a value that is not null.
	decode func(dst reflect.Value, v types.Value) error
	// nullable says that the Go type's zero value stands for NULL.
	nullable bool
}

var (
	timeType        = reflect.TypeFor[time.Time]()
	marshalerType   = reflect.TypeFor[encoding.TextMarshaler]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func isBytes(g reflect.Type) bool {
	return g.Kind() == reflect.Slice && g.Elem().Kind() == reflect.Uint8
}

func isAny(g reflect.Type) bool { return g.Kind() == reflect.Interface && g.NumMethod() == 0 }

// isSQLNull recognises sql.Null[T], sql.NullString and their like: a value, then Valid.
func isSQLNull(g reflect.Type) bool {
	return g.Kind() == reflect.Struct && g.PkgPath() == "database/sql" && g.NumField() == 2 && g.Field(1).Name == "Valid"
}

func isTextual(g reflect.Type) bool {
	pointer := reflect.PointerTo(g)
	return pointer.Implements(marshalerType) || pointer.Implements(unmarshalerType)
}

func isInteger(g reflect.Type) bool { return g.Kind() >= reflect.Int && g.Kind() <= reflect.Uint64 }

func isFloat(g reflect.Type) bool { return g.Kind() == reflect.Float32 || g.Kind() == reflect.Float64 }

func codecFor(g reflect.Type, t types.Type) (codec, error) {
	switch kind := g.Kind(); {
	case kind == reflect.Pointer && g.Elem().Kind() != reflect.Pointer:
		return pointerCodec(g, t)
	case isSQLNull(g):
		return sqlNullCodec(g, t)
	case isAny(g):
		return anyCodec(t), nil
	case t.Kind == types.Null:
		return nullCodec(g), nil
	case g == timeType && t.IsTime():
		return timeCodec(t), nil
	case kind == reflect.Bool && t.Kind == types.Boolean:
		return boolCodec, nil
	case isInteger(g) && t.IsNumber():
		return integerCodec(t), nil
	case isFloat(g) && t.IsNumber():
		return floatCodec(t, g.Bits()), nil
	case isBytes(g) && t.Kind == types.Binary:
		return bytesCodec, nil
	case g != timeType && isTextual(g):
		return textualCodec(g, t), nil
	case kind == reflect.String:
		return stringCodec(t), nil
	case kind == reflect.Slice && t.Kind == types.Array:
		return sliceCodec(g, t)
	case kind == reflect.Map && t.Kind == types.Map:
		return mapCodec(g, t)
	case kind == reflect.Struct && g != timeType && t.Kind == types.Struct:
		return structCodec(g, t)
	}
	return codec{}, fmt.Errorf("a Go %s does not match %s; use %s", g, t, naturalType(t))
}

// set is decode for a value that may be null.
func (c *codec) set(dst reflect.Value, v types.Value) error {
	switch {
	case !v.Null:
		return c.decode(dst, v)
	case !c.nullable:
		return fmt.Errorf("a Go %s cannot hold NULL; use *%[1]s or sql.Null[%[1]s]", dst.Type())
	}
	return nil
}

func pointerCodec(g reflect.Type, t types.Type) (codec, error) {
	inner, err := codecFor(g.Elem(), t)
	return codec{
		nullable: true,
		encode: func(src reflect.Value) (types.Value, error) {
			if src.IsNil() {
				return types.NullValue, nil
			}
			return inner.encode(src.Elem())
		},
		decode: func(dst reflect.Value, v types.Value) error {
			dst.Set(reflect.New(g.Elem()))
			return inner.decode(dst.Elem(), v)
		},
	}, err
}

func sqlNullCodec(g reflect.Type, t types.Type) (codec, error) {
	inner, err := codecFor(g.Field(0).Type, t)
	return codec{
		nullable: true,
		encode: func(src reflect.Value) (types.Value, error) {
			if !src.Field(1).Bool() {
				return types.NullValue, nil
			}
			return inner.encode(src.Field(0))
		},
		decode: func(dst reflect.Value, v types.Value) error {
			dst.Field(1).SetBool(true)
			return inner.decode(dst.Field(0), v)
		},
	}, err
}

// anyCodec encodes whatever an interface holds, and decodes to the column's natural type.
func anyCodec(t types.Type) codec {
	known := map[reflect.Type]codec{}
	find := func(g reflect.Type) (c codec, err error) {
		if c = known[g]; c.encode == nil {
			if c, err = codecFor(g, t); err == nil {
				known[g] = c
			}
		}
		return c, err
	}
	natural := naturalType(t)
	return codec{
		nullable: true,
		encode: func(src reflect.Value) (types.Value, error) {
			if src.IsNil() {
				return types.NullValue, nil
			}
			if src.Elem().Type() == reflect.PointerTo(src.Type()) { // it could point to itself
				return types.Value{}, errors.New("a pointer to an interface is no value; pass what it holds")
			}
			c, err := find(src.Elem().Type())
			if err != nil {
				return types.Value{}, err
			}
			return c.encode(src.Elem())
		},
		decode: func(dst reflect.Value, v types.Value) error {
			c, err := find(natural)
			if err != nil {
				return err
			}
			value := reflect.New(natural).Elem()
			err = c.decode(value, v)
			dst.Set(value)
			return err
		},
	}
}

var errUntyped = errors.New("it has no type yet; use a Go type other than any, or declare one with ALTER TABLE")

// nullCodec serves a column that has only ever held nulls.
func nullCodec(g reflect.Type) codec {
	return codec{
		nullable: g.Kind() == reflect.Slice || g.Kind() == reflect.Map,
		encode:   func(reflect.Value) (types.Value, error) { return types.Value{}, errUntyped },
		decode:   func(reflect.Value, types.Value) error { return errUntyped },
	}
}
