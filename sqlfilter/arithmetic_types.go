package sqlfilter

import (
	"math"
	"math/big"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

func NewArithmetic(op syntax.Op, left, right Expr) (Expr, error) {
	return spelledArithmetic(op, left, right, Infix(left, op, right))
}

func spelledArithmetic(op syntax.Op, left, right Expr, spell func() string) (Expr, error) {
	operator, ok := arithmetics[op]
	if !ok {
		return nil, fault.Invalid.Errorf("the operator %s is not supported", op)
	}
	if left.Type().Kind == types.Null || right.Type().Kind == types.Null {
		return NewConstant(types.Of(types.Null), types.NullValue), nil
	}
	result, ok := arithmeticType(op, typeBeside(left, right.Type()), typeBeside(right, left.Type()))
	if !ok {
		return nil, notArithmetic(spell(), left, right)
	}
	operands, err := CastAll(func(t types.Type) types.Type {
		switch {
		case result.Kind == types.Double:
			return result
		case op != syntax.Multiply && t.Scale < result.Scale:
			return cappedDecimal(wholeDigits(t), int(result.Scale))
		}
		return t
	}, left, right)
	if err != nil {
		return nil, err
	}
	return (&Operation{Node: NewNode(result, operands...), Kernel: operator.compute, Spell: spell}).Build()
}

// NewSigned is +operand or -operand. Multiplying keeps the sign of a zero DOUBLE.
func NewSigned(negative bool, operand Expr) (Expr, error) {
	t := operand.Type()
	switch {
	case !t.IsNumber() && t.Kind != types.Null:
		return nil, fault.Invalid.Errorf("a sign needs a number, but %s is a %s", Enclose(operand), t)
	case !negative:
		return operand, nil
	}
	spell := func() string { return "-" + Enclose(operand) }
	if t.Kind == types.Double {
		return spelledArithmetic(syntax.Multiply, NewConstant(t, types.FloatValue(-1)), operand, spell)
	}
	return (&Operation{
		Node:   NewNode(t, NewConstant(t, types.Value{}), operand),
		Kernel: arithmetics[syntax.Subtract].compute,
		Spell:  spell,
	}).Build()
}

// typeBeside lets an integer literal take the integer type of the other operand.
func typeBeside(expr Expr, other types.Type) types.Type {
	if c, ok := expr.(*Constant); ok && c.Literal && c.Typ.IsInteger() && other.IsInteger() && other.Holds(c.Value) {
		return other
	}
	return expr.Type()
}

func arithmeticType(op syntax.Op, a, b types.Type) (types.Type, bool) {
	switch {
	case a.Kind == types.Date && b.Kind == types.Date:
		return types.Of(types.BigInt), op == syntax.Subtract
	case a.Kind == types.Date && b.IsInteger():
		return a, op == syntax.Add || op == syntax.Subtract
	case a.IsInteger() && b.Kind == types.Date:
		return b, op == syntax.Add
	case !a.IsNumber() || !b.IsNumber():
		return types.Type{}, false
	case op == syntax.Divide || a.Kind == types.Double || b.Kind == types.Double:
		return types.Of(types.Double), true
	case a.IsInteger() && b.IsInteger():
		return types.Of(max(a.Kind, b.Kind)), true
	case op == syntax.Multiply:
		scale := int(a.Scale + b.Scale)
		return cappedDecimal(wholeDigits(a)+wholeDigits(b), scale), scale <= types.MaxPrecision
	}
	carry := int(vector.Bit(op != syntax.Remainder))
	return cappedDecimal(max(wholeDigits(a), wholeDigits(b))+carry, int(max(a.Scale, b.Scale))), true
}

func wholeDigits(t types.Type) int { return t.Digits() - int(t.Scale) }

func cappedDecimal(whole, scale int) types.Type {
	return types.DecimalOf(min(whole+scale, types.MaxPrecision), scale)
}

func notArithmetic(sum string, left, right Expr) error {
	if right.Type().IsString() {
		left, right = right, left
	}
	switch {
	case left.Type().IsString():
		return fault.Invalid.Errorf("cannot compute %s: %s", sum, TextAdvice(left, Enclose(left), right.Type()))
	case left.Type().IsNumber() && right.Type().IsNumber():
		return fault.Invalid.Errorf("cannot compute %s: it has over %d decimal places; cast an operand to DOUBLE",
			sum, types.MaxPrecision)
	}
	return fault.Invalid.Errorf("cannot compute %s from a %s and a %s; arithmetic takes numbers, "+
		"a DATE plus or minus whole days, or a DATE minus a DATE", sum, left.Type(), right.Type())
}

// Average divides a sum by a count, to the same last digit as avg.
func Average(sum, count Expr) (Expr, error) {
	if sum.Type().Kind != types.Decimal {
		return NewArithmetic(syntax.Divide, sum, count)
	}
	o, unit := NewCall("avg", types.Of(types.Double), []Expr{sum, count}), math.Pow10(int(sum.Type().Scale))
	o.Kernel = func(c *Call) error {
		return c.EachRow(func(row int) (types.Value, error) {
			total := c.Args[0].Value(row)
			dividend := float64(total.Int)
			if total.High != 0 {
				dividend, _ = new(big.Float).SetInt(total.Int128().Big()).Float64()
			}
			return types.FloatValue(dividend / (float64(c.Args[1].Ints[row]) * unit)), nil
		})
	}
	return o.Build()
}

// AsCount turns a sum of counts into a count: a BIGINT, and 0 where there was nothing to add.
func AsCount(sum Expr) (Expr, error) {
	var utc *Clock
	count, err := utc.Cast(sum, types.Of(types.BigInt))
	if err != nil {
		return nil, err
	}
	return NewCoalesce(utc, []Expr{count, NewConstant(count.Type(), types.Value{})})
}
