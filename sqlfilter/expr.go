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

	shape() node
	// eval returns out, or a vector of the batch. Rows marked in skip get any
	// value and raise no error; skip is empty when there are none.
	eval(e *Evaluator, out *vector.Vector, skip []bool) (*vector.Vector, error)
}

// node is what every Expr has. Size and depth count what lies below it, and
// count a shared operand at each use, as evaluation does.
type node struct {
	typ         types.Type
	operands    []Expr
	size, depth int
}

func newNode(t types.Type, operands ...Expr) node {
	n := node{typ: t, operands: operands}
	for _, operand := range operands {
		below := operand.shape()
		n.size, n.depth = n.size+below.size+1, max(n.depth, below.depth+1)
	}
	return n
}

func (n node) Type() types.Type { return n.typ }
func (n node) shape() node      { return n }

var boolean = types.Of(types.Boolean)

// ColumnRef is the column at Index in a batch.
type ColumnRef struct {
	Index  int
	Column types.Column
	Sample Sampler // nil unless it holds stored text whose order nobody has asked for
}

// Type is the column's type.
func (c *ColumnRef) Type() types.Type { return c.Column.Type }
func (c *ColumnRef) shape() node      { return node{typ: c.Column.Type} }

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
		indexes = appendColumns(indexes, expr.shape().operands)
	}
	return indexes
}

type constant struct {
	node
	value types.Value
	// literal is set while the constant is as the user wrote it. It then takes its
	// type from what it meets: '2024-01-15' beside a DATE, 1 beside a SMALLINT.
	literal bool
}

func newConstant(t types.Type, value types.Value) *constant {
	return &constant{node: node{typ: t}, value: value}
}

func (c *constant) String() string { return spell(c.typ, c.value) }

func (c *constant) eval(e *Evaluator, out *vector.Vector, _ []bool) (*vector.Vector, error) {
	out.Fill(c.typ, c.value, e.batch.Rows)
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
	c, ok := expr.(*constant)
	return ok && c.value.Null || expr.Type().Kind == types.Null
}

// enclose spells an operand, in parentheses unless it reads as one unit.
func enclose(expr Expr) string {
	switch expr := expr.(type) {
	case *ColumnRef, *constant, *chosenText:
		return expr.String()
	case *operation:
		if expr.selfContained {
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
