package sqlfilter

import (
	"fmt"

	"example.com/tablefs/format/vector"
)

// chosenText is a cast to text that the user wrote. It changes no value, but asks for the order of text.
type chosenText struct {
	node
	converts bool // its operand is the cast that does
}

// markChosen marks the result of a written cast.
func markChosen(operand, cast Expr) Expr {
	if _, isConstant := cast.(*constant); isConstant || !cast.Type().IsString() {
		return cast
	}
	return &chosenText{newNode(cast.Type(), cast), cast != operand}
}

func (c *chosenText) String() string {
	if c.converts {
		return c.operands[0].String()
	}
	return fmt.Sprintf("CAST(%s AS %s)", c.operands[0], c.typ)
}

func (c *chosenText) eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error) {
	return c.operands[0].eval(e, out, skip)
}

// Unmarked strips the mark of a cast to text, for indexes and groups, which care only for values.
func Unmarked(expr Expr) Expr {
	if c, ok := expr.(*chosenText); ok {
		return c.operands[0]
	}
	return expr
}

// Chosen reports whether the user chose an expression's type, by a declaration or by a cast to text.
// Text that is computed only from such text counts too.
func Chosen(expr Expr) bool {
	switch expr := expr.(type) {
	case *ColumnRef:
		return expr.Column.Chosen()
	case *chosenText:
		return true
	}
	chosen := false
	for _, operand := range expr.shape().operands {
		if _, isConstant := operand.(*constant); !isConstant && holdsText(operand.Type()) {
			if chosen = Chosen(operand); !chosen {
				break
			}
		}
	}
	return chosen
}
