package sqlfilter

import (
	"fmt"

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
