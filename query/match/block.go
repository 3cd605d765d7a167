package match

import (
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// block is the rows of the product of some inputs for which every condition is true.
type block struct {
	inputs     []plan.Node
	conditions []sqlfilter.Expr
	computed   bindings
	// tooLarge is set if writing out the computed columns was given up.
	tooLarge bool
}

// bindings says what stands for a slot.
type bindings map[int]sqlfilter.Expr

// apply replaces the columns that are bound, and keeps the others.
func (b bindings) apply(expr sqlfilter.Expr) sqlfilter.Expr {
	if expr == nil {
		return nil
	}
	return sqlfilter.Substitute(expr, func(column plan.Column) sqlfilter.Expr { return b[column.Index] })
}

// translate replaces every column, and fails if one is not bound.
func (b bindings) translate(expr sqlfilter.Expr) (sqlfilter.Expr, bool) {
	if expr == nil {
		return nil, true
	}
	for _, slot := range sqlfilter.Columns(expr) {
		if b[slot] == nil {
			return nil, false
		}
	}
	return b.apply(expr), true
}

func flatten(node plan.Node) *block {
	b := &block{computed: bindings{}}
	b.add(node)
	return b
}

func (b *block) add(node plan.Node) {
	switch n := node.(type) {
	case *plan.Filter:
		b.add(n.Input)
		b.require(n.Conditions...)
		return
	case *plan.Project:
		b.add(n.Input)
		for _, a := range n.Compute {
			if expr := b.computed.apply(a.Expr); sqlfilter.Size(expr) <= limits.ExpressionNodes {
				b.computed[a.Column.Index] = expr
			} else {
				b.tooLarge = true
			}
		}
		return
	case *plan.Join:
		if n.Kind == plan.Inner && len(n.Keys) == 0 {
			b.add(n.Left)
			b.add(n.Right)
			if n.Condition != nil {
				b.require(n.Condition)
			}
			return
		}
	}
	b.inputs = append(b.inputs, node)
}

func (b *block) require(conditions ...sqlfilter.Expr) {
	for _, condition := range conditions {
		b.conditions = append(b.conditions, sqlfilter.Conjuncts(b.computed.apply(condition))...)
	}
}

// equated binds each column that the conditions hold equal to others to one of them.
func (b *block) equated() bindings {
	leaders := bindings{}
	for _, condition := range b.conditions {
		left, right, _ := sqlfilter.Equality(condition)
		x, xOK := left.(plan.Column)
		y, yOK := right.(plan.Column)
		if !xOK || !yOK || x.Type() != y.Type() || !equalIsIdentical(x.Type()) {
			continue
		}
		from, to := leaders.apply(y).(plan.Column), leaders.apply(x)
		for slot, leader := range leaders {
			if sqlfilter.Same(leader, from) {
				leaders[slot] = to
			}
		}
		leaders[from.Index] = to
	}
	return leaders
}
