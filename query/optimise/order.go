package optimise

import (
	"slices"

	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// region is a run of inner and semi joins, which may be done in any order.
type region struct {
	sides      []plan.Node
	conditions conditions
	semis      []*plan.Join
	marks      []plan.Assignment // of the subqueries that became semi joins
}

// arrange plans a region. Each side is filtered first; then the two sides whose
// join is expected to be smallest are joined, until one is left.
func (o *optimiser) arrange(top *plan.Join, above conditions) plan.Node {
	r := new(region)
	r.conditions = o.gather(r, top, above)
	r.conditions, _ = inline(r.conditions, r.marks, always)
	for i, side := range r.sides {
		columns := slotsOf(side.Columns())
		var own conditions
		own, r.conditions = partition(r.conditions, columns.covers)
		r.sides[i] = o.push(side, append(own, implied(r.conditions, columns)...))
	}
	late := o.reduceSides(r)
	for len(r.sides) > 1 {
		o.joinBestPair(r)
	}
	node := r.sides[0]
	for _, semi := range late {
		node = o.applySemi(node, semi, r.marks)
	}
	if len(r.marks) == 0 {
		return node
	}
	return &plan.Project{Input: node, Keep: node.Columns(), Compute: r.marks}
}

// gather adds what lies under a node to the region, and returns the conditions that hold on it, innermost first.
func (o *optimiser) gather(r *region, node plan.Node, above conditions) conditions {
	switch n := node.(type) {
	case *plan.Filter:
		return o.gather(r, n.Input, append(split(n.Conditions...), above...))
	case *plan.Join:
		switch j := o.simplify(n, above); {
		case j.Kind == plan.Semi:
			if n.Mark != nil {
				r.marks = append(r.marks, plan.Assignment{Column: n.Mark, Expr: sqlfilter.AllOf()})
			}
			above = o.gather(r, j.Left, withoutMark(above, n, j))
			right := slotsOf(j.Right.Columns())
			own, on := movable(split(j.Condition), right)
			j.Right, j.Condition = o.push(j.Right, own), nil
			if len(on) > 0 {
				j.Condition = sqlfilter.AllOf(on...)
			}
			r.semis = append(r.semis, j)
			return above
		case j.Kind == plan.Inner && len(j.Keys) == 0:
			return o.gather(r, j.Right, o.gather(r, j.Left, append(split(j.Condition), above...)))
		case j.Kind == plan.Inner:
			// Keys that were given may treat nulls as equal, which no condition here can say.
			toLeft, above := movable(above, slotsOf(j.Left.Columns()))
			r.sides = append(r.sides, finished{o.joined(*j, o.push(j.Left, toLeft), o.push(j.Right, nil), split(j.Condition))})
			return above
		}
	}
	r.sides = append(r.sides, node)
	return above
}

// finished wraps a side that is already planned, so that push leaves it as it is.
type finished struct{ plan.Node }

// implied returns what each OR over several sides demands of one side, whichever branch is true.
func implied(all conditions, side slots) (found conditions) {
	for _, condition := range all {
		branches := sqlfilter.Disjuncts(condition)
		for i, branch := range branches {
			branches[i] = sqlfilter.AllOf(where(sqlfilter.Conjuncts(branch), func(term sqlfilter.Expr) bool {
				return side.covers(term) && cannotFail(sqlfilter.Normalize(term))
			})...)
		}
		if demand := sqlfilter.AnyOf(branches...); len(sqlfilter.Columns(demand)) > 0 {
			found = append(found, demand)
		}
	}
	return found
}

// reduceSides applies to a single side each semi join that is likely to shrink it a lot, and returns the others.
func (o *optimiser) reduceSides(r *region) (late []*plan.Join) {
	const worthwhile = 10
	for _, semi := range r.semis {
		i := slices.IndexFunc(r.sides, func(side plan.Node) bool {
			both := slotsOf(slices.Concat(side.Columns(), semi.Right.Columns()))
			return (semi.Condition == nil || both.covers(semi.Condition)) &&
				!slices.ContainsFunc(semi.Keys, func(key plan.JoinKey) bool { return !both.covers(key.Left) })
		})
		if i >= 0 && o.estimate(semi.Right).rows*worthwhile <= o.estimate(r.sides[i]).rows {
			r.sides[i] = o.applySemi(r.sides[i], semi, nil)
		} else {
			late = append(late, semi)
		}
	}
	return late
}

func (o *optimiser) applySemi(left plan.Node, semi *plan.Join, marks []plan.Assignment) plan.Node {
	j := *semi
	on, _ := inline(split(j.Condition), marks, always)
	j.Keys = slices.Clone(j.Keys)
	for i, key := range j.Keys {
		j.Keys[i].Left = substitute(key.Left, marks)
	}
	return o.joined(j, left, j.Right, on)
}

func (o *optimiser) joinBestPair(r *region) {
	var best plan.Node
	var bestA, bestB int
	var bestRest conditions
	bestKeyed := false
	for b := range r.sides {
		for a := range b {
			both := slotsOf(slices.Concat(r.sides[a].Columns(), r.sides[b].Columns()))
			on, rest := partition(r.conditions, both.covers)
			if len(on) == 0 && bestKeyed {
				continue
			}
			join := o.joined(plan.Join{Kind: plan.Inner}, r.sides[a], r.sides[b], on).(*plan.Join)
			// A condition against a single row is as good as a key.
			keyed := len(join.Keys) > 0 || len(on) > 0 && min(o.estimate(join.Left).rows, o.estimate(join.Right).rows) <= 1
			if best == nil || keyed && !bestKeyed || keyed == bestKeyed && o.estimate(join).rows < o.estimate(best).rows {
				best, bestA, bestB, bestRest, bestKeyed = join, a, b, rest, keyed
			}
		}
	}
	r.sides[bestA], r.conditions = best, bestRest
	r.sides = slices.Delete(r.sides, bestB, bestB+1)
}
