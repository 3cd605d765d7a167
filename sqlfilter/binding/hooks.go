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

// Binder binds the expressions of a query.
type Binder struct {
	Scope Scope
	Text  string           // what the spans refer to
	Hooks Hooks            // may be nil
	Clock *sqlfilter.Clock // may be nil
	// InPath lets any text name a column, as unit-price may.
	InPath bool
}

func (b Binder) inner() *binder {
	return &binder{scope: b.Scope, text: b.Text, hooks: b.Hooks, clock: b.Clock, plain: !b.InPath}
}

// Expr binds an expression.
func (b Binder) Expr(n syntax.Node) (sqlfilter.Expr, error) { return b.inner().bind(n) }

// Condition binds an expression that must be a BOOLEAN.
func (b Binder) Condition(n syntax.Node) (sqlfilter.Expr, error) { return b.inner().condition(n) }

// Resolve finds the column, or part of a nested column, that a name stands for.
func (b Binder) Resolve(name *syntax.Name) (Entry, error) { return b.inner().resolve(name) }

// Filter binds the condition of a step. The error is a fault.NotFound if the
// text is plainly no step, and otherwise a fault.Invalid.
func (b Binder) Filter(step *syntax.Filter) (sqlfilter.Expr, error) { return b.inner().filter(step) }

// Candidates returns the entries that fit a name best.
func (s Scope) Candidates(name *syntax.Name) Scope { return s.candidates(name) }

// Settled fixes the type of a literal, as becoming a column does.
func Settled(expr sqlfilter.Expr) sqlfilter.Expr {
	if c, ok := expr.(*sqlfilter.Constant); ok {
		return sqlfilter.NewConstant(c.Typ, c.Value)
	}
	return expr
}
