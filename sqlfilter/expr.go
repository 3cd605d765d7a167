package sqlfilter

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/syntax"
)

// Expr is a typed expression over the columns of a batch.
type Expr interface {
	Type() types.Type
	// String is the expression in SQL.
	String() string

	Shape() Node
	// eval returns out, or a vector of the batch. Rows marked in skip get any
	// value and raise no error; skip is empty when there are none.
	eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error)
}

// Node is what every Expr has. Size and depth count what lies below it, and
// count a shared operand at each use, as evaluation does.
type Node struct {
	Typ         types.Type
	Operands    []Expr
	Size, Depth int
}

func NewNode(t types.Type, operands ...Expr) Node {
	n := Node{Typ: t, Operands: operands}
	for _, operand := range operands {
		below := operand.Shape()
		n.Size, n.Depth = n.Size+below.Size+1, max(n.Depth, below.Depth+1)
	}
	return n
}

func (n Node) Type() types.Type { return n.Typ }
func (n Node) Shape() Node      { return n }

var Boolean = types.Of(types.Boolean)

// ColumnRef is the column at Index in a batch.
type ColumnRef struct {
	Index  int
	Column types.Column
	Sample Sampler // nil unless it holds stored text whose order nobody has asked for
}

// Type is the column's type.
func (c *ColumnRef) Type() types.Type { return c.Column.Type }
func (c *ColumnRef) Shape() Node      { return Node{Typ: c.Column.Type} }

func (c *ColumnRef) String() string {
	if c.Column.Path != "" {
		return c.Column.Name // already in SQL
	}
	return syntax.QuoteName(c.Column.Name)
}

func (c *ColumnRef) eval(e *Evaluator, _ *vector.Vector, _ []bool) (*vector.Vector, error) {
	return e.batch.Columns[c.Index], nil
}

// Columns lists the indexes of the columns that the expressions read, in order.
func Columns(exprs ...Expr) []int {
	indexes := appendColumns(nil, exprs)
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

func appendColumns(indexes []int, exprs []Expr) []int {
	for _, expr := range exprs {
		if column, ok := expr.(*ColumnRef); ok {
			indexes = append(indexes, column.Index)
		}
		indexes = appendColumns(indexes, expr.Shape().Operands)
	}
	return indexes
}

type Constant struct {
	Node
	Value types.Value
	// Literal is set while the constant is as the user wrote it. It then takes its
	// type from what it meets: '2024-01-15' beside a DATE, 1 beside a SMALLINT.
	Literal bool
}

func NewConstant(t types.Type, value types.Value) *Constant {
	return &Constant{Node: Node{Typ: t}, Value: value}
}

func (c *Constant) String() string { return spell(c.Typ, c.Value) }

func (c *Constant) eval(e *Evaluator, out *vector.Vector, _ []bool) (*vector.Vector, error) {
	if e.room -= len(c.Value.Text); c.Value.Text != "" && e.dividing && e.room < 0 {
		return nil, errNoRoom
	}
	out.Fill(c.Typ, c.Value, e.batch.Rows)
	return out, nil
}

// spell writes a value as a SQL literal.
func spell(t types.Type, value types.Value) string {
	text := types.Text(t, value)
	switch {
	case value.Null:
		return "NULL"
	case t.IsText():
		return syntax.QuoteString(text)
	case t.IsTime(), t.Kind == types.Double && !strings.Contains(text, "e"):
		return t.String() + " " + syntax.QuoteString(text)
	}
	return text
}

// alwaysNull reports whether expr is NULL, or a column that holds nothing else.
func alwaysNull(expr Expr) bool {
	c, ok := expr.(*Constant)
	return ok && c.Value.Null || expr.Type().Kind == types.Null
}

// Enclose spells an operand, in parentheses unless it reads as one unit.
func Enclose(expr Expr) string {
	switch expr := expr.(type) {
	case *ColumnRef, *Constant, *ChosenText:
		return expr.String()
	case *Operation:
		if expr.SelfContained {
			return expr.String()
		}
	}
	return "(" + expr.String() + ")"
}

func join(exprs []Expr, separator string, spell func(Expr) string) string {
	parts := make([]string, len(exprs))
	for i, expr := range exprs {
		parts[i] = spell(expr)
	}
	return strings.Join(parts, separator)
}
