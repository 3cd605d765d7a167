package sqlfilter

import (
	"fmt"

	"example.com/tablefs/format/vector"
)

// ChosenText is a cast to text that the user wrote. It changes no value, but asks for the order of text.
type ChosenText struct {
	Node
	converts bool // its operand is the cast that does
}

// MarkChosen marks the result of a written cast.
func MarkChosen(operand, cast Expr) Expr {
	if _, isConstant := cast.(*Constant); isConstant || !cast.Type().IsString() {
		return cast
	}
	return &ChosenText{NewNode(cast.Type(), cast), cast != operand}
}

func (c *ChosenText) String() string {
	if c.converts {
		return c.Operands[0].String()
	}
	return fmt.Sprintf("CAST(%s AS %s)", c.Operands[0], c.Typ)
}

func (c *ChosenText) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	return c.Operands[0].eval(e, out, skip)
}

// Unmarked strips the mark of a cast to text, for indexes and groups, which care only for values.
func Unmarked(expr Expr) Expr {
	if c, ok := expr.(*ChosenText); ok {
		return c.Operands[0]
	}
	return expr
}

// Chosen reports whether the user chose an expression's type, by a declaration or by a cast to text.
// Text that is computed only from such text counts too.
func Chosen(expr Expr) bool {
	switch expr := expr.(type) {
	case *ColumnRef:
		return expr.Column.Chosen()
	case *ChosenText:
		return true
	}
	chosen := false
	for _, operand := range expr.Shape().Operands {
		if _, isConstant := operand.(*Constant); !isConstant && holdsText(operand.Type()) {
			if chosen = Chosen(operand); !chosen {
				break
			}
		}
	}
	return chosen
}
