package sqlfilter

import (
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

func newCast(operand Expr, to types.Type, try bool) (Expr, error) {
	from := operand.Type()
	if c, ok := operand.(*constant); ok && from == to {
		return newConstant(to, c.value), nil
	}
	if from == to {
		return operand, nil
	}
	if !types.Convertible(from, to) {
		return nil, fault.Invalid.Errorf("cannot cast %s, a %s, to %s", enclose(operand), from, to)
	}
	keyword, kernel := "CAST", castOrFail
	if try {
		keyword, kernel = "TRY_CAST", castOrNull
	}
	return (&operation{
		node:          newNode(to, operand),
		kernel:        kernel,
		spell:         func() string { return fmt.Sprintf("%s(%s AS %s)", keyword, operand, to) },
		selfContained: true,
	}).build()
}

// castAll casts each operand to the type that target gives for its own.
func castAll(target func(types.Type) types.Type, operands ...Expr) (cast []Expr, err error) {
	cast = make([]Expr, len(operands))
	for i, operand := range operands {
		if cast[i], err = newCast(operand, target(operand.Type()), false); err != nil {
			return nil, err
		}
	}
	return cast, nil
}

func castOrNull(c *call) error {
	_ = c.out.Cast(c.args[0], c.out.Type) // It leaves the rows that fail null.
	return nil
}

func castOrFail(c *call) error {
	src := c.args[0]
	if c.out.Cast(src, c.out.Type) == nil {
		return nil
	}
	for row, null := range c.out.Nulls {
		if null && !src.IsNull(row) && !c.skips(row) {
			_, err := types.Convert(src.Value(row), src.Type, c.out.Type)
			return c.failed(fmt.Errorf("%w; TRY_CAST gives null for such values", err))
		}
	}
	return nil
}
