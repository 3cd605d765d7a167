package optimise

import (
	"slices"

	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

func (o *optimiser) pushJoin(n *plan.Join, above conditions) plan.Node {
	j := o.simplify(n, above)
	if j.Kind == plan.Inner || j.Kind == plan.Semi {
		return o.arrange(n, above)
	}
	left, right := slotsOf(j.Left.Columns()), slotsOf(j.Right.Columns())
	on, above := split(j.Condition), withoutMark(above, n, j)
	var toLeft, toRight conditions
	// A condition above the join can go to a side that is never padded with nulls,
	// and one of the join's own to a side whose unmatched rows are dropped.
	switch j.Kind {
	case plan.Full:
	case plan.Right:
		toRight, above = movable(above, right)
		toLeft, on = movable(on, left)
	default:
		toLeft, above = movable(above, left)
		toRight, on = movable(on, right)
	}
	return filtered(restoreMark(o.joined(*j, o.push(j.Left, toLeft), o.push(j.Right, toRight), on), n, j), above)
}

func movable(all conditions, side slots) (moved, stay conditions) {
	for _, condition := range all {
		if side.covers(condition) && mayMove(condition, stay) {
			moved = append(moved, condition)
		} else {
			stay = append(stay, condition)
		}
	}
	return moved, stay
}

// joined completes a join of two finished sides: equalities become keys, and the smaller side is held.
func (o *optimiser) joined(j plan.Join, left, right plan.Node, on conditions) plan.Node {
	j.Left, j.Right, j.Keys, j.Condition, j.Keep = left, right, slices.Clip(j.Keys), nil, left.Columns()
	var rest conditions
	for _, condition := range on {
		if key, ok := keyOf(condition, slotsOf(left.Columns()), slotsOf(right.Columns())); ok {
			j.Keys = append(j.Keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	if len(rest) > 0 {
		j.Condition = sqlfilter.AllOf(rest...)
	}
	if j.Kind <= plan.Full || j.Kind == plan.Single {
		j.Keep = slices.Concat(j.Keep, right.Columns())
	}
	j.BuildLeft = j.Kind <= plan.Anti && o.estimate(left).rows < o.estimate(right).rows
	return &j
}

func keyOf(condition sqlfilter.Expr, left, right slots) (plan.JoinKey, bool) {
	a, b, ok := sqlfilter.Equality(condition)
	if ok && !left.covers(a) {
		a, b = b, a
	}
	return plan.JoinKey{Left: a, Right: b}, ok && left.covers(a) && right.covers(b)
}

// simplify returns a cheaper kind of join that gives the same rows, given the conditions above it.
func (o *optimiser) simplify(n *plan.Join, above conditions) *plan.Join {
	j := *n
	rejects := func(side plan.Node) bool {
		columns := slotsOf(side.Columns())
		return slices.ContainsFunc(above, func(c sqlfilter.Expr) bool { return sqlfilter.RejectsNulls(c, columns.holds) })
	}
	if j.Kind == plan.Single && matchesOnce(n) {
		j.Kind = plan.Left
	}
	switch j.Kind {
	case plan.Left, plan.Right, plan.Full:
		keepsLeft, keepsRight := j.Kind != plan.Right && !rejects(j.Right), j.Kind != plan.Left && !rejects(j.Left)
		j.Kind = map[[2]bool]plan.JoinKind{{true, true}: plan.Full, {true, false}: plan.Left, {false, true}: plan.Right}[[2]bool{keepsLeft, keepsRight}]
	case plan.Exists, plan.In:
		if slices.ContainsFunc(above, func(c sqlfilter.Expr) bool { return demands(c, n.Mark, true) }) {
			j.Kind, j.Mark = plan.Semi, nil
		} else if slices.ContainsFunc(above, func(c sqlfilter.Expr) bool { return demands(c, n.Mark, false) }) &&
			(j.Kind == plan.Exists || o.neverNull(j.Left, j.Keys[0].Left) && o.neverNull(j.Right, j.Keys[0].Right)) {
			j.Kind, j.Mark = plan.Anti, nil
		}
	}
	return &j
}

// demands reports whether a condition is just the mark, or just its negation.
func demands(condition sqlfilter.Expr, mark plan.Column, truth bool) bool {
	if inner, negated := sqlfilter.Negated(condition); negated {
		return demands(inner, mark, !truth)
	}
	return truth && sqlfilter.Same(condition, mark)
}

// withoutMark drops the conditions that turning a mark into a semi or anti join has met.
func withoutMark(above conditions, before, after *plan.Join) conditions {
	if before.Mark == after.Mark {
		return above
	}
	return where(above, func(c sqlfilter.Expr) bool { return !demands(c, before.Mark, after.Kind == plan.Semi) })
}

// restoreMark gives the mark its constant value, in case something else reads it.
func restoreMark(node plan.Node, before, after *plan.Join) plan.Node {
	if before.Mark == after.Mark {
		return node
	}
	value := sqlfilter.AnyOf()
	if after.Kind == plan.Semi {
		value = sqlfilter.AllOf()
	}
	return &plan.Project{Input: node, Keep: node.Columns(), Compute: []plan.Assignment{{Column: before.Mark, Expr: value}}}
}

// matchesOnce reports whether the right side is groups, all of whose keys the join fixes.
func matchesOnce(j *plan.Join) bool {
	var fixed conditions
	for _, key := range j.Keys {
		fixed = append(fixed, key.Right)
	}
	for _, condition := range split(j.Condition) {
		if key, ok := keyOf(condition, slotsOf(j.Left.Columns()), slotsOf(j.Right.Columns())); ok {
			fixed = append(fixed, key.Right)
		}
	}
	for node := j.Right; ; node = node.Inputs()[0] {
		switch n := node.(type) {
		case *plan.Filter:
		case *plan.Project:
			for i, expr := range fixed {
				fixed[i] = substitute(expr, n.Compute)
			}
		case *plan.Aggregate:
			return !slices.ContainsFunc(n.Keys, func(key plan.Assignment) bool { return !includes(fixed, key.Column) })
		default:
			return false
		}
	}
}

// neverNull reports whether an expression is a table's column that has no nulls, and that no outer join pads.
func (o *optimiser) neverNull(node plan.Node, expr sqlfilter.Expr) bool {
	column, ok := expr.(plan.Column)
	if !ok {
		return false
	}
	switch n := node.(type) {
	case *plan.Scan:
		stats, known := o.statistics(n, column)
		return known && stats.Nulls == 0
	case *plan.Filter:
		return o.neverNull(n.Input, column)
	case *plan.Project:
		return o.neverNull(n.Input, substitute(column, n.Compute))
	case *plan.Join:
		if slotsOf(n.Left.Columns()).holds(column) {
			return n.Kind != plan.Right && n.Kind != plan.Full && o.neverNull(n.Left, column)
		}
		return n.Kind == plan.Inner && o.neverNull(n.Right, column)
	}
	return false
}
