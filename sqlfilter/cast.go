package sqlfilter

import (
	"fmt"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

func NewCast(operand Expr, to types.Type, try bool) (Expr, error) {
	from := operand.Type()
	if c, ok := operand.(*Constant); ok && from == to {
		return NewConstant(to, c.Value), nil
	}
	if from == to {
		return operand, nil
	}
	if !types.Convertible(from, to) {
		return nil, fault.Invalid.Errorf("cannot cast %s, a %s, to %s", Enclose(operand), from, to)
	}
	keyword, kernel := "CAST", castOrFail
	if try {
		keyword, kernel = "TRY_CAST", castOrNull
	}
	return (&Operation{
		Node:          NewNode(to, operand),
		Kernel:        kernel,
		Spell:         func() string { return fmt.Sprintf("%s(%s AS %s)", keyword, operand, to) },
		SelfContained: true,
	}).Build()
}

// CastAll casts each operand to the type that target gives for its own.
func CastAll(target func(types.Type) types.Type, operands ...Expr) (cast []Expr, err error) {
	cast = make([]Expr, len(operands))
	for i, operand := range operands {
		if cast[i], err = NewCast(operand, target(operand.Type()), false); err != nil {
			return nil, err
		}
	}
	return cast, nil
}

func castOrNull(c *Call) error {
	_ = c.Out.Cast(c.Args[0], c.Out.Type) // It leaves the rows that fail null.
	return nil
}

func castOrFail(c *Call) error {
	src := c.Args[0]
	if c.Out.Cast(src, c.Out.Type) == nil {
		return nil
	}
	for row, null := range c.Out.Nulls {
		if null && !src.IsNull(row) && !c.Skips(row) {
			_, err := types.Convert(src.Value(row), src.Type, c.Out.Type)
			return c.Failed(fmt.Errorf("%w; TRY_CAST gives null for such values", err))
		}
	}
	return nil
}

// CommonType is the type of a column that takes values of both types, as in CASE, UNION and VALUES.
func CommonType(a, b types.Type) (types.Type, bool) {
	switch {
	case a == b || b.Kind == types.Null:
		return a, true
	case a.Kind == types.Null, a.Kind == types.Boolean && b.IsNumber():
		return b, true
	case b.Kind == types.Boolean && a.IsNumber():
		return a, true
	case a.IsString() && b.IsString():
		return types.Of(types.String), true
	case a.IsTime() && b.IsTime(), a.IsInteger() && b.IsInteger():
		return types.Of(max(a.Kind, b.Kind)), true
	case a.IsExact() && b.IsExact():
		return cappedDecimal(max(wholeDigits(a), wholeDigits(b)), int(max(a.Scale, b.Scale))), true
	case a.IsNumber() && b.IsNumber():
		return types.Of(types.Double), true
	case a.IsNested() && b.IsNested():
		return types.Widen(a, b)
	}
	return types.Type{}, false
}

// Unify casts expressions to their common type, in the clock's zone. A quoted literal is read as a value like the others.
func (c *Clock) Unify(exprs ...Expr) (_ []Expr, err error) {
	var beside, common types.Type
	for _, expr := range exprs {
		t := expr.Type()
		literal, ok := expr.(*Constant)
		adapts := ok && literal.Literal && (t.IsText() || t.Kind == types.TimestampTZ && beside.IsTime())
		if t.Kind != types.Null && !adapts {
			beside = t
		}
	}
	exprs = slices.Clone(exprs)
	for i := range exprs {
		if exprs[i], err = AdaptLiteral(exprs[i], beside); err != nil {
			return nil, err
		}
		wider, ok := CommonType(common, typeBeside(exprs[i], beside))
		if !ok {
			return nil, fault.Invalid.Errorf("%s is a %s, but a value beside it is a %s; cast one of them",
				Enclose(exprs[i]), exprs[i].Type(), common)
		}
		common = wider
	}
	for i := range exprs {
		if exprs[i], err = c.Cast(exprs[i], common); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}
