package sqlfilter

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
)

// Condition describes a set of rows, in the terms that indexes and encoded pages
// can answer. It has two values, not three: a row matches or it does not.
type Condition interface {
	// Expr builds an expression that is true for exactly the matching rows.
	Expr() Expr
}

// And matches the rows that all its terms match. A Residual may fail on a row
// that an earlier term rules out, so it must see only the rows that remain.
type And []Condition

// Or matches the rows that any term matches. A Residual may fail on a row that
// an earlier term matches, so it must see only the rows that remain.
type Or []Condition

// Always matches every row.
type Always struct{}

// Never matches no row.
type Never struct{}

// InSet matches the rows whose value in a column is in a set.
type InSet struct {
	Column int
	Set    Set

	ref *ColumnRef
}

// Like matches the rows whose text in a column fits a pattern or, if Negated,
// does not. Null matches neither way.
type Like struct {
	Column  int
	Pattern *Pattern
	Negated bool

	match Expr
}

// Residual matches the rows where Predicate is true. Only evaluation can tell which.
type Residual struct{ Predicate Expr }

// Expr implements Condition.
func (c And) Expr() Expr {
	return &logical{node: newNode(boolean, exprsOf(c)...), op: syntax.And, nullIsFalse: true}
}

// Expr implements Condition.
func (c Or) Expr() Expr { return newLogical(syntax.Or, exprsOf(c)...) }

// Expr implements Condition.
func (Always) Expr() Expr { return newConstant(boolean, types.BoolValue(true)) }

// Expr implements Condition.
func (Never) Expr() Expr { return newConstant(boolean, types.BoolValue(false)) }

// Expr implements Condition.
func (c InSet) Expr() Expr { return newMembership(c.ref, c.Set, true, "") }

// Expr implements Condition.
func (c Like) Expr() Expr { return negatedIf(c.Negated, c.match) }

// Expr implements Condition.
func (c Residual) Expr() Expr { return c.Predicate }

func exprsOf(conditions []Condition) []Expr {
	exprs := make([]Expr, len(conditions))
	for i, condition := range conditions {
		exprs[i] = condition.Expr()
	}
	return exprs
}

func negatedIf(negated bool, expr Expr) Expr {
	if negated {
		return newNot(expr)
	}
	return expr
}
