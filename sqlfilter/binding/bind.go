package binding

import (
	"errors"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// Binder turns the syntax trees of one text into expressions.
type Binder struct {
	Scope Scope
	Text  string           // what the spans refer to
	Hooks Hooks            // may be nil
	Clock *sqlfilter.Clock // may be nil
	// InPath lets any text name a column, as unit-price may.
	InPath bool

	inBranch bool // in a part of a CASE or the like that may never be computed
}

var (
	errTooManyNodes = fault.Invalid.Errorf(
		"with the columns of earlier steps written out, this has over %d terms; simplify it", limits.ExpressionNodes)
	errTooDeep = fault.Invalid.Errorf(
		"with the columns of earlier steps written out, this is nested more than %d deep; simplify it",
		limits.ExpressionDepth)
)

func (b Binder) source(n syntax.Node) string { return b.Text[n.Where().Start:n.Where().End] }

// Expr binds an expression.
func (b Binder) Expr(n syntax.Node) (sqlfilter.Expr, error) {
	expr, err := b.bindAsSQL(n)
	if !b.InPath {
		return expr, err
	}
	switch n.(type) {
	case *syntax.Name, *syntax.String, *syntax.Group:
		return expr, err
	}
	return orColumn(b, n, expr, err)
}

func bindAll(nodes []syntax.Node, bind func(syntax.Node) (sqlfilter.Expr, error)) (exprs []sqlfilter.Expr, err error) {
	exprs = make([]sqlfilter.Expr, len(nodes))
	for i, n := range nodes {
		if exprs[i], err = bind(n); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

func (b Binder) bindAsSQL(n syntax.Node) (sqlfilter.Expr, error) {
	expr, err := b.dispatch(n)
	switch {
	case err != nil:
		return nil, err
	case expr.Shape().Size > limits.ExpressionNodes:
		return nil, errTooManyNodes
	case expr.Shape().Depth > limits.ExpressionDepth:
		return nil, errTooDeep
	}
	if o, ok := expr.(*sqlfilter.Operation); ok && !b.inBranch {
		return sqlfilter.Fold(o) // Constants that are left unfolded have an error to report.
	}
	return expr, nil
}

func (b Binder) dispatch(n syntax.Node) (sqlfilter.Expr, error) {
	if b.Hooks != nil {
		if expr, err := b.Hooks.Bind(n); expr != nil || err != nil {
			return expr, err
		}
	}
	switch n := n.(type) {
	case *syntax.Name:
		entry, err := b.Resolve(n)
		return entry.Expr, err
	case *syntax.Number:
		if number, ok := sqlfilter.NumberLiteral(n.Text); ok {
			return number, nil
		}
		return nil, fault.Invalid.Errorf("the number %s is too large for a DOUBLE", n.Text)
	case *syntax.String:
		return sqlfilter.TextLiteral(n.Text), nil
	case *syntax.Bool:
		return sqlfilter.NewConstant(sqlfilter.Boolean, types.BoolValue(n.Value)), nil
	case *syntax.Null:
		return sqlfilter.NewConstant(types.Of(types.Null), types.NullValue), nil
	case *syntax.Group:
		return b.bindAsSQL(n.Inner)
	case *syntax.Not:
		return b.not(n)
	case *syntax.Logical:
		return b.logical(n)
	case *syntax.Comparison:
		return b.comparison(n)
	case *syntax.Is:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return sqlfilter.NewIs(operand, n.Value) })
	case *syntax.In:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return b.in(operand, n) })
	case *syntax.Between:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return b.between(operand, n) })
	case *syntax.Like:
		return b.like(n)
	case *syntax.Binary:
		return bindBinary(b, n)
	case *syntax.Signed:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return sqlfilter.NewSigned(n.Negative, operand) })
	case *syntax.Cast:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return b.cast(operand, n) })
	case *syntax.Subscript:
		return b.on(n.Operand, func(whole sqlfilter.Expr) (sqlfilter.Expr, error) { return bindSubscript(b, whole, n) })
	case *syntax.Field:
		return b.on(n.Operand, func(whole sqlfilter.Expr) (sqlfilter.Expr, error) { return bindField(b, whole, n.Name) })
	case *syntax.Call:
		return bindCall(b, n)
	}
	return nil, fault.Internal.Errorf("cannot bind a %T", n)
}

func (b Binder) comparison(n *syntax.Comparison) (sqlfilter.Expr, error) {
	left, err := b.Expr(n.Left)
	if err == nil {
		return b.compare(n.Left, left, n.Op, n.Right)
	}
	// Unless the other side has a column, the name was meant as one, and quotes would not help.
	if name, ok := n.Left.(*syntax.Name); ok && errors.Is(err, errUnquoted) {
		if right, failure := b.Expr(n.Right); failure != nil || len(sqlfilter.Columns(right)) == 0 {
			return nil, b.Scope.Missing(name.Text)
		}
	}
	return nil, err
}

func (b Binder) cast(operand sqlfilter.Expr, n *syntax.Cast) (sqlfilter.Expr, error) {
	expr, err := b.Clock.Convert(sqlfilter.TimeBeside(operand, n.To), n.To, n.Try)
	if err != nil {
		return nil, err
	}
	if c, ok := expr.(*sqlfilter.Constant); ok && n.InUTC {
		return sqlfilter.NewLiteral(c.Typ, c.Value), nil
	}
	return sqlfilter.MarkChosen(operand, expr), nil
}

// on binds an operand and builds on it.
func (b Binder) on(operand syntax.Node, build func(sqlfilter.Expr) (sqlfilter.Expr, error)) (sqlfilter.Expr, error) {
	expr, err := b.Expr(operand)
	if err != nil {
		return nil, err
	}
	return build(expr)
}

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

// Typed fixes the type of a literal, as becoming a column does.
func Typed(expr sqlfilter.Expr) sqlfilter.Expr {
	if c, ok := expr.(*sqlfilter.Constant); ok {
		return sqlfilter.NewConstant(c.Typ, c.Value)
	}
	return expr
}
