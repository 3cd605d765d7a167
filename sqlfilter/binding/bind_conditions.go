package binding

import (
	"strings"

	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

func (b *binder) condition(n syntax.Node) (sqlfilter.Expr, error) {
	return b.on(n, sqlfilter.AsCondition)
}

func (b *binder) not(n *syntax.Not) (sqlfilter.Expr, error) {
	operand, err := b.condition(n.Operand)
	if err != nil {
		return nil, err
	}
	return sqlfilter.NewNot(operand), nil
}

func (b *binder) logical(n *syntax.Logical) (sqlfilter.Expr, error) {
	terms, err := bindAll(n.Terms, b.condition)
	if err != nil {
		return nil, err
	}
	return sqlfilter.NewLogical(n.Op, terms...), nil
}

// compare binds "left op n", where left was written as the first node.
func (b *binder) compare(written syntax.Node, left sqlfilter.Expr, op syntax.Op, n syntax.Node) (sqlfilter.Expr, error) {
	if err := sqlfilter.CheckNotNested(left); err != nil && sqlfilter.IsOrdering(op) {
		return nil, err
	}
	right, err := b.comparand(left, op, n)
	if err != nil {
		return nil, err
	}
	if left.Type().IsString() && right.Type().IsString() && sqlfilter.IsOrdering(op) {
		if err := b.checkCompared([]syntax.Node{written, n}, []sqlfilter.Expr{left, right}); err != nil {
			return nil, err
		}
	}
	return b.clock.Compare(op, sqlfilter.Unmarked(left), sqlfilter.Unmarked(right))
}

// setFor returns the set of a comparison between the operand and a constant.
func setFor(operand, comparison sqlfilter.Expr) (*sqlfilter.Membership, bool) {
	m, ok := comparison.(*sqlfilter.Membership)
	return m, ok && m.Operands[0] == sqlfilter.Unmarked(operand)
}

// in tests all the constants of a list at once, and the other items in turn.
func (b *binder) in(operand sqlfilter.Expr, n *syntax.In) (sqlfilter.Expr, error) {
	comparisons, err := bindAll(n.Items, func(item syntax.Node) (sqlfilter.Expr, error) {
		if bare, ok := item.(*syntax.Bare); ok && isNull(bare.Expr) {
			item = bare.Expr
		}
		return b.compare(n.Operand, operand, syntax.Equal, item)
	})
	if err != nil {
		return nil, err
	}
	var sets []predicate.Set
	var values []string
	var others []sqlfilter.Expr
	for _, comparison := range comparisons {
		if m, ok := setFor(operand, comparison); ok {
			sets, values = append(sets, m.Set), append(values, strings.TrimPrefix(m.Test, "= "))
		} else {
			others = append(others, comparison)
		}
	}
	if len(sets) > 0 {
		listed := sqlfilter.NewMembership(sqlfilter.Unmarked(operand), predicate.Union(sets...), false, "IN ("+strings.Join(values, ", ")+")")
		others = append([]sqlfilter.Expr{listed}, others...)
	}
	return sqlfilter.NewLogical(syntax.Or, others...), nil
}

func (b *binder) between(operand sqlfilter.Expr, n *syntax.Between) (sqlfilter.Expr, error) {
	from, err := b.compare(n.Operand, operand, syntax.GreaterOrEqual, n.Low)
	if err != nil {
		return nil, err
	}
	to, err := b.compare(n.Operand, operand, syntax.LessOrEqual, n.High)
	if err != nil {
		return nil, err
	}
	low, lowIsConstant := setFor(operand, from)
	high, highIsConstant := setFor(operand, to)
	if !lowIsConstant || !highIsConstant {
		return sqlfilter.NewLogical(syntax.And, from, to), nil
	}
	test := "BETWEEN " + strings.TrimPrefix(low.Test, ">= ") + " AND " + strings.TrimPrefix(high.Test, "<= ")
	return sqlfilter.NewMembership(sqlfilter.Unmarked(operand), predicate.Intersection(low.Set, high.Set), false, test), nil
}
