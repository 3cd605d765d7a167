package sqlfilter

import (
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

func asCondition(expr Expr) (Expr, error) {
	switch expr.Type().Kind {
	case types.Boolean:
		return expr, nil
	case types.Null:
		return newConstant(boolean, types.NullValue), nil
	}
	return nil, fault.Invalid.Errorf("%s is a %s, not a condition; compare it with something, or test it with IS NOT NULL",
		enclose(expr), expr.Type())
}

func (b *binder) condition(n syntax.Node) (Expr, error) { return b.on(n, asCondition) }

func (b *binder) not(n *syntax.Not) (Expr, error) {
	operand, err := b.condition(n.Operand)
	if err != nil {
		return nil, err
	}
	return newNot(operand), nil
}

func (b *binder) logical(n *syntax.Logical) (Expr, error) {
	terms, err := bindAll(n.Terms, b.condition)
	if err != nil {
		return nil, err
	}
	return newLogical(n.Op, terms...), nil
}

// compare binds "left op n", where left was written as the first node.
func (b *binder) compare(written syntax.Node, left Expr, op syntax.Op, n syntax.Node) (Expr, error) {
	if err := checkNotNested(left); err != nil && isOrdering(op) {
		return nil, err
	}
	right, err := b.comparand(left, op, n)
	if err != nil {
		return nil, err
	}
	if left.Type().IsString() && right.Type().IsString() && isOrdering(op) {
		if err := b.checkCompared([]syntax.Node{written, n}, []Expr{left, right}); err != nil {
			return nil, err
		}
	}
	return b.clock.compare(op, Unmarked(left), Unmarked(right))
}

func newIs(operand Expr, value types.Value) (Expr, error) {
	if value.Null {
		return newMembership(Unmarked(operand), Set{Type: operand.Type(), Null: true}, true, "IS NULL"), nil
	}
	operand, err := asCondition(operand)
	if err != nil {
		return nil, err
	}
	return newMembership(operand, pointSet(boolean, value), true, "IS "+strings.ToUpper(spell(boolean, value))), nil
}

func pointSet(t types.Type, v types.Value) Set {
	return Set{Type: t, Ranges: []Range{{Low: v, High: v}}}
}

// setFor returns the set of a comparison between the operand and a constant.
func setFor(operand, comparison Expr) (*membership, bool) {
	m, ok := comparison.(*membership)
	return m, ok && m.operands[0] == Unmarked(operand)
}

// in tests all the constants of a list at once, and the other items in turn.
func (b *binder) in(operand Expr, n *syntax.In) (Expr, error) {
	comparisons, err := bindAll(n.Items, func(item syntax.Node) (Expr, error) {
		if bare, ok := item.(*syntax.Bare); ok && isNull(bare.Expr) {
			item = bare.Expr
		}
		return b.compare(n.Operand, operand, syntax.Equal, item)
	})
	if err != nil {
		return nil, err
	}
	var sets []Set
	var values []string
	var others []Expr
	for _, comparison := range comparisons {
		if m, ok := setFor(operand, comparison); ok {
			sets, values = append(sets, m.set), append(values, strings.TrimPrefix(m.test, "= "))
		} else {
			others = append(others, comparison)
		}
	}
	if len(sets) > 0 {
		listed := newMembership(Unmarked(operand), union(sets...), false, "IN ("+strings.Join(values, ", ")+")")
		others = append([]Expr{listed}, others...)
	}
	return newLogical(syntax.Or, others...), nil
}

func (b *binder) between(operand Expr, n *syntax.Between) (Expr, error) {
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
		return newLogical(syntax.And, from, to), nil
	}
	test := "BETWEEN " + strings.TrimPrefix(low.test, ">= ") + " AND " + strings.TrimPrefix(high.test, "<= ")
	return newMembership(Unmarked(operand), intersection(low.set, high.set), false, test), nil
}
