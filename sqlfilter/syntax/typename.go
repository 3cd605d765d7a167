package syntax

import (
	"strconv"
	"strings"

	"example.com/tablefs/format/types"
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
}

// ParseType reads the name of a type, such as bigint or DECIMAL(9,2).
func ParseType(text string) (types.Type, error) {
	p := newParser(text, 0)
	t := p.typeName()
	if p.token.kind != endToken {
		p.expected("the end of the type")
	}
	return t, p.err
}

func (p *parser) typeName() types.Type {
	if p.token.kind != wordToken {
		p.expected("a type")
	}
	name := p.next().text
	kind, known := kindsByName[strings.ToUpper(name)]
	switch {
	case !known:
		p.fail("the type %s is not supported; use BOOLEAN, SMALLINT, INT, BIGINT, DECIMAL(p,s), "+
			"DOUBLE, DATE, TIMESTAMP, TIMESTAMPTZ or STRING", name)
	case kind == types.Decimal:
		return p.decimalType()
	case kind == types.Double:
		p.accept("PRECISION")
	case kind == types.String && p.accept("("):
		p.size() // As in DuckDB, a length does not cut or refuse text.
		p.expect(")")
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

func (p *parser) size() int {
	n, err := strconv.Atoi(p.token.text)
	if err != nil || p.token.kind != numberToken {
		p.expected("a whole number")
	}
	p.next()
	return n
}
