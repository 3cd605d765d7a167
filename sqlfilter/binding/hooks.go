package binding

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// Hooks supply what only the query around an expression knows.
type Hooks interface {
	// Bind is offered every node first. It returns nil for those that it leaves alone.
	Bind(n syntax.Node) (sqlfilter.Expr, error)
	// Part returns a column that reads part of a nested one straight from its
	// table, or nil if the part must be computed from the whole.
	Part(whole *sqlfilter.ColumnRef, part types.Column) *sqlfilter.ColumnRef
}

// partsOnly serves text that the binder wrote itself, and that the hooks would not know.
type partsOnly struct{ hooks Hooks }

func (partsOnly) Bind(syntax.Node) (sqlfilter.Expr, error) { return nil, nil }

func (p partsOnly) Part(whole *sqlfilter.ColumnRef, part types.Column) *sqlfilter.ColumnRef {
	if p.hooks == nil {
		return nil
	}
	return p.hooks.Part(whole, part)
}

// Settled fixes the type of a literal, as becoming a column does.
func Settled(expr sqlfilter.Expr) sqlfilter.Expr {
	if c, ok := expr.(*sqlfilter.Constant); ok {
		return sqlfilter.NewConstant(c.Typ, c.Value)
	}
	return expr
}
