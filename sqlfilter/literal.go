package sqlfilter

import (
	"math/big"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

func NewLiteral(t types.Type, value types.Value) *Constant {
	c := NewConstant(t, value)
	c.Literal = true
	return c
}

func TextLiteral(text string) *Constant {
	return NewLiteral(types.Of(types.String), types.Value{Text: text})
}

// NumberLiteral gives a number the first type that holds it of INT, BIGINT,
// DECIMAL and DOUBLE. One with an exponent is always a DOUBLE.
func NumberLiteral(text string) (*Constant, bool) {
	unscaled, scale, exact := types.ParseDecimal(text)
	if !exact {
		value, err := types.Parse(types.Of(types.Double), text)
		return NewLiteral(types.Of(types.Double), value), err == nil
	}
	value := unscaled.Value()
	for _, kind := range []types.Kind{types.Int, types.BigInt} {
		if !strings.Contains(text, ".") && types.Of(kind).Holds(value) {
			return NewLiteral(types.Of(kind), value), true
		}
	}
	digits := len(strings.TrimLeft(text, "+-")) - strings.Count(text, ".")
	return NewLiteral(cappedDecimal(digits-scale, scale), value), true
}

// exactLiteral is NumberLiteral that makes no DOUBLE of a number with an exponent, if a DECIMAL holds it.
func exactLiteral(text string) (*Constant, bool) {
	number, ok := NumberLiteral(text)
	if !ok || number.Typ.Kind != types.Double || number.Value.Float() == 0 { // The exponent of a zero may be of any size.
		return number, ok
	}
	exact, finite := new(big.Rat).SetString(text)
	if !finite {
		return number, true
	}
	places, _ := exact.FloatPrec()
	return NumberLiteral(exact.FloatString(places))
}

// ValueFor reads text as a value to compare with the given type. The value keeps
// its own precision: rounding it to the type's would make n=2.6 find 3.
func ValueFor(t types.Type, text string) (*Constant, bool) {
	if !t.IsText() {
		text = strings.TrimSpace(text)
	}
	switch {
	case t.IsExact():
		return exactLiteral(text)
	case t.IsNumber():
		return NumberLiteral(text)
	case t.IsTime():
		micros, kind, ok := types.ParseTime(types.PadTime(text))
		if kind == types.Date {
			micros /= types.MicrosPerDay
		}
		return NewConstant(types.Of(kind), types.Value{Int: micros}), ok
	case t.Kind == types.Boolean && (text == "0" || text == "1"):
		return NumberLiteral(text)
	}
	value, err := types.Parse(t, text)
	if t.Kind == types.Boolean {
		value, err = types.Convert(types.Value{Text: text}, types.Of(types.String), t)
	}
	return NewConstant(t, value), err == nil
}

// AdaptLiteral reads a quoted literal as a value of the type that it is compared with.
func AdaptLiteral(expr Expr, other types.Type) (Expr, error) {
	c, ok := expr.(*Constant)
	if !ok || !c.Literal || !c.Typ.IsText() || other.IsString() || other.Kind == types.Null {
		return TimeBeside(expr, other), nil
	}
	value, ok := ValueFor(other, c.Value.Text)
	if !ok {
		return nil, fault.Invalid.Errorf("%s is not %s", c, WantedValue(other))
	}
	return value, nil
}

// TimeBeside reads an argument that is a time in UTC as a TIMESTAMP if it meets a type without
// a zone, since that is how the Go API reads and writes those. It leaves other expressions alone.
func TimeBeside(expr Expr, other types.Type) Expr {
	c, ok := expr.(*Constant)
	if ok && c.Literal && c.Typ.Kind == types.TimestampTZ && other.IsTime() && other.Kind != types.TimestampTZ {
		return NewConstant(types.Of(types.Timestamp), c.Value)
	}
	return expr
}

func WantedValue(t types.Type) string {
	switch {
	case t.IsNumber():
		return "a number (such as 1234.5)"
	case t.Kind == types.Date:
		return "a date (such as 2024-01-15)"
	case t.Kind == types.Binary:
		return `a BINARY (ASCII, with other bytes as in \xFF)`
	case t.IsNested():
		return "the JSON of a " + t.String()
	case t.IsTime():
		return "a date or time (such as 2024-01-15T10:30:00)"
	}
	return "true or false"
}
