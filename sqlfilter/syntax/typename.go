package syntax

import (
	"strconv"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/limits"
)

var kindsByName = map[string]types.Kind{
	"BOOLEAN": types.Boolean, "BOOL": types.Boolean,
	"SMALLINT": types.SmallInt, "INT2": types.SmallInt,
	"INT": types.Int, "INTEGER": types.Int, "INT4": types.Int,
	"BIGINT": types.BigInt, "INT8": types.BigInt,
	"DECIMAL": types.Decimal, "NUMERIC": types.Decimal,
	"DOUBLE": types.Double, "FLOAT8": types.Double,
	"DATE":      types.Date,
	"TIMESTAMP": types.Timestamp, "DATETIME": types.Timestamp,
	"TIMESTAMPTZ": types.TimestampTZ,
	"STRING":      types.String, "VARCHAR": types.String, "TEXT": types.String,
	"CHAR": types.Char, "CHARACTER": types.Char,
	"BINARY": types.Binary, "VARBINARY": types.Binary, "BLOB": types.Binary, "BYTEA": types.Binary,
	"ARRAY": types.Array, "STRUCT": types.Struct, "MAP": types.Map,
}

func (p *parser) typeName() types.Type { return p.typeAt(0) }

// baseType reads a type up to any [] after it.
func (p *parser) baseType(depth int) types.Type {
	if p.token.kind != wordToken {
		p.expected("a type")
	}
	name := p.next().text
	kind, known := kindsByName[strings.ToUpper(name)]
	switch {
	case (depth > 0 || p.at("[")) && strings.EqualFold(name, "NULL"): // a part that has held only nulls
	case !known:
		p.fail("the type %s is not supported; use BOOLEAN, SMALLINT, INT, BIGINT, DECIMAL(p,s), "+
			"DOUBLE, DATE, TIMESTAMP, TIMESTAMPTZ, STRING, CHAR(n), VARCHAR(n), BINARY, ARRAY<T>, STRUCT<name T> or MAP<K,V>", name)
	case kind == types.Decimal:
		return p.decimalType()
	case kind == types.Double:
		p.accept("PRECISION")
	case kind == types.String || kind == types.Char:
		return p.stringType(kind)
	case kind >= types.Array:
		return p.nestedType(kind, depth)
	case kind == types.Timestamp && p.at("WITH", "WITHOUT"):
		if p.next().is("WITH") {
			kind = types.TimestampTZ
		}
		p.expect("TIME")
		p.expect("ZONE")
	}
	return types.Of(kind)
}

func (p *parser) decimalType() types.Type {
	if !p.accept("(") {
		return types.DecimalOf(18, 3) // DuckDB's default
	}
	precision, scale := p.size(), 0
	if p.accept(",") {
		scale = p.size()
	}
	p.expect(")")
	if precision < 1 || precision > types.MaxPrecision || scale > precision {
		p.fail("DECIMAL(%d,%d) is not a type; the precision runs from 1 to %d, and the scale from 0 to the precision",
			precision, scale, types.MaxPrecision)
	}
	return types.DecimalOf(precision, scale)
}

func (p *parser) stringType(kind types.Kind) types.Type {
	if kind == types.String || p.accept("VARYING") {
		kind = types.Varchar
	}
	if !p.accept("(") {
		return types.Of(types.String)
	}
	length := p.size()
	p.expect(")")
	if length < 1 || length > types.MaxLength {
		p.fail("%s(%d) is not a type; the length runs from 1 to %d", kind, length, types.MaxLength)
	}
	return types.Type{Kind: kind, Length: uint32(length)}
}

func (p *parser) size() int {
	n, err := strconv.Atoi(p.token.text)
	if err != nil || p.token.kind != numberToken {
		p.expected("a whole number")
	}
	p.next()
	return n
}

// typeAt reads a type that lies within depth others.
func (p *parser) typeAt(depth int) types.Type {
	if depth > limits.TypeDepth {
		p.fail("a type is nested more than %d deep; keep the inner part as STRING", limits.TypeDepth)
		return types.Type{}
	}
	t := p.baseType(depth)
	for t.Problem() == nil && p.at("[") && p.peek().is("]") {
		p.seek(p.peek().End)
		t = types.ArrayOf(t)
	}
	if err := t.Problem(); err != nil {
		p.fail("%v", err)
	}
	return t
}

// nestedType reads what follows ARRAY, STRUCT or MAP, in <> or in ().
func (p *parser) nestedType(kind types.Kind, depth int) types.Type {
	closer := ")"
	if kind == types.Struct && p.accept("<>") {
		return types.StructOf()
	}
	if p.accept("<") {
		closer = ">"
	} else {
		p.expect("(")
	}
	defer p.expect(closer)
	if kind == types.Struct {
		return p.structFields(closer, depth)
	}
	first := p.typeAt(depth + 1)
	if kind == types.Array {
		return types.ArrayOf(first)
	}
	p.expect(",")
	return types.MapOf(first, p.typeAt(depth+1))
}

func (p *parser) structFields(closer string, depth int) types.Type {
	var fields []types.Field
	for more := !p.at(closer); more; more = p.accept(",") {
		if p.token.kind != wordToken && p.token.kind != quotedNameToken {
			p.expected("the name of a field")
		}
		name := p.next().text
		p.accept(":")
		fields = append(fields, types.Field{Name: name, Type: p.typeAt(depth + 1)})
	}
	return types.StructOf(fields...)
}
