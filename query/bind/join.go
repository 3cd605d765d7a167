package bind

import (
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

var joinKinds = map[syntax.JoinKind]plan.JoinKind{
	syntax.CrossJoin: plan.Inner, syntax.InnerJoin: plan.Inner,
	syntax.LeftJoin: plan.Left, syntax.RightJoin: plan.Right, syntax.FullJoin: plan.Full,
}

func (b *binder) join(n *syntax.Join, around surroundings) (input, error) {
	k := b.newBlock(around)
	left, err := b.source(n.Left, around)
	if err != nil {
		return input{}, err
	}
	middle := int(b.slots)
	right, err := b.source(n.Right, around)
	if err != nil {
		return input{}, err
	}
	for _, t := range right.tables {
		if _, taken := left.table(t.name); taken {
			return input{}, fault.Invalid.Errorf("FROM names %s twice; give one an alias", syntax.QuoteName(t.name))
		}
	}
	join := &plan.Join{Kind: joinKinds[n.Kind], Left: left.node, Right: right.node}
	k.input = input{join, slices.Concat(left.columns, right.columns), slices.Concat(left.tables, right.tables)}
	switch {
	case n.On != nil:
		err = k.on(join, n.On, middle)
	case n.Using != nil:
		err = k.using(join, n.Using, left.columns, right.columns)
	}
	return k.input, err
}

// on binds a join's condition. The slots of its right side start at middle.
func (k *block) on(join *plan.Join, n syntax.Node, middle int) (err error) {
	k.clause = "ON"
	if join.Condition, err = k.expressions().Condition(n); err != nil || len(k.subqueries) == 0 {
		return err
	}
	if join.Kind == plan.Inner {
		k.node, join.Condition = filtered(k.attach(join), join.Condition), nil
		return nil
	}
	// An outer join cannot be filtered afterwards, so each subquery goes to the side that it reads.
	for _, subquery := range k.subqueries {
		side := &join.Right
		if slices.ContainsFunc(sqlfilter.Refs(subquery.Exprs()...), func(c plan.Column) bool { return k.slotOf(c) < middle }) {
			side = &join.Left
		}
		subquery.Left, *side = *side, subquery
	}
	return nil
}

// using equates columns of the same name, and shows each pair as one column.
func (k *block) using(join *plan.Join, names []*syntax.Name, left, right binding.Scope) error {
	left, right = slices.Clone(left), slices.Clone(right)
	var conditions []sqlfilter.Expr
	for _, name := range names {
		l, err := positionOf(left, name, "left")
		if err != nil {
			return err
		}
		r, err := positionOf(right, name, "right")
		if err != nil {
			return err
		}
		equal, err := formulaAt(k.clock, "a = b", left[l].Expr, right[r].Expr)
		if err != nil {
			return err
		}
		switch conditions = append(conditions, equal); join.Kind {
		case plan.Right:
			left[l].Expr = right[r].Expr
		case plan.Full:
			if left[l].Expr, err = formulaAt(k.clock, "coalesce(a, b)", left[l].Expr, right[r].Expr); err != nil {
				return err
			}
		}
		left[l].Type, right = left[l].Expr.Type(), slices.Delete(right, r, r+1)
	}
	join.Condition, k.columns = sqlfilter.AllOf(conditions...), slices.Concat(left, right)
	return nil
}

func positionOf(scope binding.Scope, name *syntax.Name, side string) (int, error) {
	entry, err := resolve(binding.Binder{Scope: scope}, name)
	if err != nil {
		return 0, fault.Invalid.Errorf("on the %s of USING: %w", side, err)
	}
	if i := slices.Index(scope, entry); i >= 0 {
		return i, nil
	}
	return 0, fault.Invalid.Errorf("USING takes whole columns, but %s is part of one; use ON", name.Text)
}
