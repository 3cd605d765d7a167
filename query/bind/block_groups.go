package bind

import (
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

func (k *block) groupBy(n *syntax.Block) error {
	k.clause = "GROUP BY"
	keys, err := k.groupKeys(n)
	if err != nil {
		return err
	}
	k.node, k.groupStart = k.attach(k.node), int(k.slots)
	k.groups = &grouping{slots: &k.slots}
	for _, key := range keys {
		k.groups.key(key.Name, key.Expr)
	}
	k.total = len(keys) == 0 && len(k.ties) > 0
	return nil
}

func (k *block) groupKeys(n *syntax.Block) (keys binding.Scope, err error) {
	if len(n.GroupBy) > limits.Columns {
		return nil, fault.Invalid.Errorf("GROUP BY takes at most %d terms", limits.Columns)
	}
	for _, term := range n.GroupBy {
		key, err := k.groupKey(term)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	for _, item := range k.items {
		if !n.GroupByAll || aggregates(item.Calls) {
			continue
		}
		key, err := k.item(item)
		if err != nil {
			return nil, err
		}
		if reads(key.Expr, k.isInner) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (k *block) groupKey(term syntax.Node) (binding.Entry, error) {
	number, ok := term.(*syntax.Number)
	if !ok {
		return k.entry(term)
	}
	position, err := ordinal("GROUP BY", number, len(k.items))
	if err != nil {
		return binding.Entry{}, err
	}
	return k.item(k.items[position])
}

func (k *block) aggregate(call *syntax.Call) (sqlfilter.Expr, error) {
	groups, clause, waiting := k.groups, k.clause, k.subqueries
	if groups == nil {
		return nil, k.misplacedAggregate(call.Name)
	}
	k.groups, k.clause, k.subqueries = nil, "the argument of another", nil
	column, err := groups.call(call, k.expressions())
	k.node = k.attach(k.node)
	k.groups, k.clause, k.subqueries = groups, clause, waiting
	if err != nil {
		return nil, err
	}
	// SQL gives such a call to the outer query, which few who write one expect.
	if last := groups.Calls[len(groups.Calls)-1].Argument; last != nil && reads(last, k.isOuter) {
		return nil, fault.Invalid.Errorf("an aggregate over columns of an outer query, as in %.200s, is not supported", source(k.text, call))
	}
	if k.total && call.Name == "count" {
		return formula("coalesce(a, 0)", column) // The join finds no group where there are no rows.
	}
	return column, nil
}

func (k *block) misplacedAggregate(name string) error {
	return fault.Invalid.Errorf("the aggregate %s cannot be used in %s; filter groups with HAVING, or compute it in a subquery", name, k.clause)
}

// grouped rewrites an expression to read the groups, if there are any.
func (k *block) grouped(expr sqlfilter.Expr) (sqlfilter.Expr, error) {
	if k.groups == nil || expr == nil {
		return expr, nil
	}
	ungrouped := func(c plan.Column) bool { return k.isInner(c) && k.slotOf(c) < k.groupStart }
	return k.groups.over(expr, ungrouped, "add it to GROUP BY")
}

// closeGroups binds HAVING, and puts the Aggregate in the plan now that it has all its calls.
func (k *block) closeGroups(n syntax.Node) (err error) {
	var having []sqlfilter.Expr
	if k.clause = "HAVING"; n != nil {
		condition, err := k.expressions().Condition(n)
		if err == nil {
			condition, err = k.grouped(condition)
		}
		if err != nil {
			return err
		}
		having = sqlfilter.Conjuncts(condition)
	}
	for _, join := range k.subqueries {
		if join.Condition, err = k.grouped(join.Condition); err != nil {
			return err
		}
		for i := range join.Keys {
			if join.Keys[i].Left, err = k.grouped(join.Keys[i].Left); err != nil {
				return err
			}
		}
	}
	k.groups.Input, k.node = k.node, &k.groups.Aggregate
	if err := k.liftTies(&k.correlation, k.groups); err != nil {
		return err
	}
	if k.total {
		k.having, k.later, k.subqueries = sqlfilter.AllOf(having...), k.subqueries, nil
		return nil
	}
	var own []sqlfilter.Expr
	for _, term := range having {
		if k.use != asTable && reads(term, k.isOuter) {
			k.ties = append(k.ties, term)
		} else {
			own = append(own, term)
		}
	}
	k.node = filtered(k.attach(k.node), own...)
	return nil
}

// distinct removes repeated rows, and rewrites the sort keys to read what is left.
func (k *block) distinct(r result, keys []plan.SortKey) (_ result, err error) {
	g := r.groupByAll(&k.slots)
	for i := range keys {
		if keys[i].Expr = g.rewrite(keys[i].Expr); reads(keys[i].Expr, func(c plan.Column) bool { return !g.gives(c) }) {
			return r, fault.Invalid.Errorf("with DISTINCT, ORDER BY can use only what is selected; select %.200s too", keys[i].Expr)
		}
	}
	err = k.liftTies(&r.correlation, g)
	return r, err
}
