package bind

import (
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// origin is a table or subquery in FROM, which can be bound a second time.
type origin struct {
	source  syntax.Source
	around  surroundings
	columns binding.Scope
}

// liftTies moves ties above a grouping. One that equates an inner value with an
// outer one makes a key of the inner. The others need a domain.
func (k *block) liftTies(c *correlation, g *grouping) error {
	for i, key := range c.keys {
		c.keys[i].Right = g.key(nameOf(key.Right), key.Right)
	}
	var lifted, others []sqlfilter.Expr
	for _, tie := range c.ties {
		inner, outer, ok := sqlfilter.Equality(tie)
		if ok && reads(inner, k.isOuter) {
			inner, outer = outer, inner
		}
		switch {
		case !reads(tie, k.isInner):
			lifted = append(lifted, tie)
		case ok && !reads(inner, k.isOuter) && !reads(outer, k.isInner):
			g.key(nameOf(inner), inner)
			lifted = append(lifted, g.rewrite(tie))
		default:
			others = append(others, tie)
		}
	}
	if c.ties = lifted; len(others) == 0 {
		return nil
	}
	return k.groupByDomain(c, g, sqlfilter.AllOf(others...))
}

func nameOf(expr sqlfilter.Expr) string {
	if column, ok := expr.(plan.Column); ok {
		return column.Column.Name
	}
	return expr.String()
}

// groupByDomain computes a grouping for every value that the outer columns of a
// condition can have, so that the outer query need only look its own up.
func (k *block) groupByDomain(c *correlation, g *grouping, condition sqlfilter.Expr) error {
	outer := slices.DeleteFunc(sqlfilter.Refs(condition), k.isInner)
	copies := map[plan.Column]sqlfilter.Expr{}
	for _, column := range outer {
		if copies[column] != nil {
			continue
		}
		from := k.origins[column.Index]
		if from == nil {
			return fault.Invalid.Errorf("this correlated use of %s is not supported in a subquery that groups or aggregates; "+
				"compare it with =, or write the subquery as a join", column)
		}
		together := slices.DeleteFunc(slices.Clone(outer), func(c plan.Column) bool { return k.origins[c.Index] != from })
		domain, err := k.domain(from, together)
		if err != nil {
			return err
		}
		g.Input = &plan.Join{Left: g.Input, Right: domain.node}
		for i, entry := range domain.scope {
			copies[together[i]] = entry.Expr
			c.keys = append(c.keys, plan.JoinKey{Left: together[i], Right: g.key(entry.Name, entry.Expr), NullsEqual: true})
		}
	}
	g.Input = filtered(g.Input, sqlfilter.Substitute(condition, func(c plan.Column) sqlfilter.Expr { return copies[c] }))
	return nil
}

// domain returns the distinct values of some columns of one origin, and the nulls that an outer join may put in them.
func (b *binder) domain(from *origin, columns []plan.Column) (result, error) {
	start := int(b.slots)
	again, err := b.source(from.source, from.around)
	if err != nil {
		return result{}, err
	}
	null, err := formula("NULL")
	if err != nil {
		return result{}, err
	}
	values, nulls := result{node: again.node}, result{node: oneRow()}
	for _, column := range columns {
		i := slices.IndexFunc(from.columns, func(e binding.Entry) bool { return e.Expr == column })
		values.scope, nulls.scope = append(values.scope, again.columns[i]), append(nulls.scope, entryOf("", null))
	}
	r, err := b.union(syntax.Union, []result{values, nulls}, start)
	if err == nil {
		r.groupByAll(&b.slots)
	}
	return r, err
}

func oneRow() plan.Node { return &plan.Values{Rows: [][]sqlfilter.Expr{{}}} }
