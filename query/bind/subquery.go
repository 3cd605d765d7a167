package bind

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// use is what is wanted of a query's rows.
type use uint8

const (
	asTable     use = iota // the rows themselves, so nothing can be left to a join
	asValue                // the only one
	asSet                  // which there are, for IN
	asExistence            // whether there are any
)

// correlation is what a subquery leaves for the query around it to finish.
type correlation struct {
	// ties are its conditions that read the outer query. They become those of a join.
	ties []sqlfilter.Expr
	keys []plan.JoinKey // more of the same, in which null finds null
	// total marks an aggregate without GROUP BY that has ties. It has a row even for
	// an outer row that matches nothing, so all that follows its grouping is done above the join.
	total  bool
	having sqlfilter.Expr
	later  []*plan.Join
}

func (k *block) subquery(q *syntax.Query, use use) (result, error) {
	r, err := k.query(q, surroundings{with: k.with, outer: k}, use)
	if err == nil && use != asExistence && len(r.scope) != 1 {
		err = fault.Invalid.Errorf("the subquery %.80q has %d columns; select one", q.Source(), len(r.scope))
	}
	return r, err
}

// joinSubquery has a subquery joined to this block's rows.
func (k *block) joinSubquery(kind plan.JoinKind, r result) *plan.Join {
	join := &plan.Join{Kind: kind, Right: r.node, Keys: r.keys}
	if len(r.ties) > 0 {
		join.Condition = sqlfilter.AllOf(r.ties...)
	}
	if kind == plan.Exists || kind == plan.In {
		join.Mark = k.slots.New(types.Column{Name: "found", Type: types.Of(types.Boolean)})
	}
	k.subqueries = append(append(k.subqueries, join), r.later...)
	return join
}

func (k *block) scalar(q *syntax.Query) (sqlfilter.Expr, error) {
	start := int(k.slots)
	r, err := k.subquery(q, asValue)
	if err != nil {
		return nil, err
	}
	value := r.scope[0].Expr
	if r.total {
		k.joinSubquery(plan.Left, r)
		return onlyIf(r.having, value)
	}
	if !reads(value, func(c plan.Column) bool { return k.slotOf(c) < start }) {
		r = k.stored(r, start)
		k.joinSubquery(plan.Single, r)
		return r.scope[0].Expr, nil
	}
	// The value can be computed only above the join, where a marker shows whether there was a row.
	r.scope[0] = entryOf("found", sqlfilter.AllOf())
	r = k.stored(r, start)
	k.joinSubquery(plan.Single, r)
	return onlyIf(r.scope[0].Expr, value)
}

// onlyIf is a value where a condition is true, and otherwise null.
func onlyIf(condition, value sqlfilter.Expr) (sqlfilter.Expr, error) {
	if sqlfilter.Same(condition, sqlfilter.AllOf()) {
		return value, nil
	}
	return formula("CASE WHEN a THEN b END", condition, value)
}

func (k *block) exists(q *syntax.Query) (sqlfilter.Expr, error) {
	r, err := k.subquery(q, asExistence)
	switch {
	case err != nil:
		return nil, err
	case r.total:
		k.joinSubquery(plan.Left, r)
		return formula("a IS TRUE", r.having)
	}
	return k.joinSubquery(plan.Exists, r).Mark, nil
}

func (k *block) in(n *syntax.InQuery) (sqlfilter.Expr, error) {
	operand, err := k.expressions().Expr(n.Operand)
	if err != nil {
		return nil, err
	}
	r, err := k.subquery(n.Query, asSet)
	if err != nil {
		return nil, err
	}
	equal, err := formulaAt(k.clock, "a = b", operand, r.scope[0].Expr)
	if err != nil {
		return nil, err
	}
	if r.total {
		k.joinSubquery(plan.Left, r)
		return formula("a IS TRUE AND b", r.having, equal)
	}
	left, right, ok := sqlfilter.Equality(equal)
	if !ok {
		sides, err := k.clock.Unify(operand, r.scope[0].Expr)
		if err != nil {
			return nil, err
		}
		left, right = sides[0], sides[1]
	}
	join := k.joinSubquery(plan.In, r)
	join.Keys = append([]plan.JoinKey{{Left: left, Right: right}}, r.keys...)
	return join.Mark, nil
}
