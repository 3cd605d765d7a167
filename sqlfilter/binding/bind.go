package binding

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// binder turns the syntax trees of one step into expressions.
type binder struct {
	scope    Scope
	clock    *sqlfilter.Clock
	inBranch bool // in a part of a CASE or the like that may never be computed
	text     string
	hooks    Hooks // may be nil
	plain    bool  // the text is a statement, in which only a name means a column
}

var (
	errTooManyNodes = fault.Invalid.Errorf(
		"with the columns of earlier steps written out, this has over %d terms; simplify it", limits.ExpressionNodes)
	errTooDeep = fault.Invalid.Errorf(
		"with the columns of earlier steps written out, this is nested more than %d deep; simplify it",
		limits.ExpressionDepth)
)

func (b *binder) source(n syntax.Node) string { return b.text[n.Where().Start:n.Where().End] }

func (b *binder) bind(n syntax.Node) (sqlfilter.Expr, error) {
	expr, err := b.bindAsSQL(n)
	if b.plain {
		return expr, err
	}
	switch n.(type) {
	case *syntax.Name, *syntax.String, *syntax.Group:
		return expr, err
	}
	return b.orColumn(n, expr, err)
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

func (b *binder) bindAsSQL(n syntax.Node) (sqlfilter.Expr, error) {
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

func (b *binder) dispatch(n syntax.Node) (sqlfilter.Expr, error) {
	if b.hooks != nil {
		if expr, err := b.hooks.Bind(n); expr != nil || err != nil {
			return expr, err
		}
	}
	switch n := n.(type) {
	case *syntax.Name:
		entry, err := b.resolve(n)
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
		return b.on(n.Left, func(left sqlfilter.Expr) (sqlfilter.Expr, error) { return b.compare(n.Left, left, n.Op, n.Right) })
	case *syntax.Is:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return sqlfilter.NewIs(operand, n.Value) })
	case *syntax.In:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return b.in(operand, n) })
	case *syntax.Between:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return b.between(operand, n) })
	case *syntax.Like:
		return b.like(n)
	case *syntax.Binary:
		return b.binary(n)
	case *syntax.Signed:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return sqlfilter.NewSigned(n.Negative, operand) })
	case *syntax.Cast:
		return b.on(n.Operand, func(operand sqlfilter.Expr) (sqlfilter.Expr, error) { return b.cast(operand, n) })
	case *syntax.Subscript:
		return b.on(n.Operand, func(whole sqlfilter.Expr) (sqlfilter.Expr, error) { return b.subscript(whole, n) })
	case *syntax.Field:
		return b.on(n.Operand, func(whole sqlfilter.Expr) (sqlfilter.Expr, error) { return b.field(whole, n.Name) })
	case *syntax.Call:
		return b.call(n)
	}
	return nil, fault.Internal.Errorf("cannot bind a %T", n)
}

func (b *binder) cast(operand sqlfilter.Expr, n *syntax.Cast) (sqlfilter.Expr, error) {
	expr, err := b.clock.Convert(sqlfilter.TimeBeside(operand, n.To), n.To, n.Try)
	if err != nil {
		return nil, err
	}
	if c, ok := expr.(*sqlfilter.Constant); ok && n.InUTC {
		return sqlfilter.NewLiteral(c.Typ, c.Value), nil
	}
	return sqlfilter.MarkChosen(operand, expr), nil
}

// on binds an operand and builds on it.
func (b *binder) on(operand syntax.Node, build func(sqlfilter.Expr) (sqlfilter.Expr, error)) (sqlfilter.Expr, error) {
	expr, err := b.bind(operand)
	if err != nil {
		return nil, err
	}
	return build(expr)
}
