package optimise

import (
	"math"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

type conditions = []sqlfilter.Expr

// push returns a node's rows that meet some conditions, with each applied as far
// down as it can be. They keep their order, since an earlier one may guard a later one that can fail.
func (o *optimiser) push(node plan.Node, above conditions) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		scan := *n
		scan.Filters = slices.Concat(n.Filters, above)
		return &scan
	case *plan.Filter:
		return o.push(n.Input, append(split(n.Conditions...), above...))
	case *plan.Project:
		below, stay := inline(above, n.Compute, always)
		return filtered(&plan.Project{Input: o.push(n.Input, below), Keep: n.Keep, Compute: n.Compute}, stay)
	case *plan.Aggregate:
		// A group of doubles holds both 0 and -0, which a condition could tell apart.
		keys := slotsOf(plan.Assigned(where(n.Keys, func(key plan.Assignment) bool { return key.Expr.Type().Kind != types.Double })))
		below, stay := inline(above, n.Keys, func(c sqlfilter.Expr) bool { return len(n.Keys) > 0 && keys.covers(c) })
		return filtered(&plan.Aggregate{Input: o.push(n.Input, below), Keys: n.Keys, Calls: n.Calls}, stay)
	case *plan.Sort:
		if n.Top == 0 {
			return &plan.Sort{Input: o.push(n.Input, above), Keys: n.Keys}
		}
	case *plan.Limit:
		return filtered(&plan.Limit{Input: topOf(o.push(n.Input, nil), sum(n.Offset, n.Rows)), Offset: n.Offset, Rows: n.Rows}, above)
	case finished:
		return filtered(n.Node, above)
	case *plan.Union:
		return o.pushUnion(n, above)
	case *plan.Join:
		return o.pushJoin(n, above)
	}
	return filtered(plan.MapInputs(node, func(input plan.Node) plan.Node { return o.push(input, nil) }), above)
}

func filtered(node plan.Node, by conditions) plan.Node {
	if len(by) == 0 {
		return node
	}
	return &plan.Filter{Input: node, Conditions: by}
}

// split breaks conditions at their ANDs, and takes what every branch of an OR has in common out of it.
func split(exprs ...sqlfilter.Expr) (terms conditions) {
	for _, expr := range exprs {
		if expr == nil {
			continue
		}
		for _, term := range sqlfilter.Conjuncts(expr) {
			terms = append(terms, factor(term)...)
		}
	}
	return terms
}

// factor takes out only equalities of two columns, which cannot fail and may be the keys of a join.
func factor(condition sqlfilter.Expr) (common conditions) {
	branches := sqlfilter.Disjuncts(condition)
	if len(branches) == 1 {
		return branches
	}
	for _, term := range sqlfilter.Conjuncts(branches[0]) {
		left, right, isEquality := sqlfilter.Equality(term)
		lacks := func(branch sqlfilter.Expr) bool { return !includes(sqlfilter.Conjuncts(branch), term) }
		if isEquality && isColumn(left) && isColumn(right) && !slices.ContainsFunc(branches, lacks) {
			common = append(common, term)
		}
	}
	if len(common) == 0 {
		return conditions{condition}
	}
	for i, branch := range branches {
		branches[i] = sqlfilter.AllOf(where(sqlfilter.Conjuncts(branch), func(term sqlfilter.Expr) bool { return !includes(common, term) })...)
	}
	return append(common, sqlfilter.AnyOf(branches...))
}

func includes(terms conditions, term sqlfilter.Expr) bool {
	return slices.ContainsFunc(terms, func(other sqlfilter.Expr) bool { return sqlfilter.Same(term, other) })
}

func isColumn(expr sqlfilter.Expr) bool {
	_, ok := expr.(plan.Column)
	return ok
}

// inline restates conditions in terms of what some columns are computed from.
func inline(above conditions, assignments []plan.Assignment, may func(sqlfilter.Expr) bool) (below, stay conditions) {
	for _, condition := range above {
		inlined := substitute(condition, assignments)
		if mayMove(condition, stay) && may(condition) && sqlfilter.Size(inlined) <= limits.ExpressionNodes {
			below = append(below, split(inlined)...)
		} else {
			stay = append(stay, condition)
		}
	}
	return below, stay
}

func always(sqlfilter.Expr) bool { return true }

func substitute(expr sqlfilter.Expr, assignments []plan.Assignment) sqlfilter.Expr {
	return sqlfilter.Substitute(expr, func(column *sqlfilter.ColumnRef) sqlfilter.Expr {
		for _, a := range assignments {
			if a.Column.Index == column.Index {
				return a.Expr
			}
		}
		return nil
	})
}

// mayMove reports whether a condition can pass some that stay behind and may have been guarding it.
func mayMove(condition sqlfilter.Expr, stay conditions) bool {
	return len(stay) == 0 || cannotFail(sqlfilter.Normalize(condition))
}

func cannotFail(condition predicate.Condition) bool {
	mayFail := func(term predicate.Condition) bool { return !cannotFail(term) }
	switch c := condition.(type) {
	case predicate.And:
		return !slices.ContainsFunc(c, mayFail)
	case predicate.Or:
		return !slices.ContainsFunc(c, mayFail)
	case sqlfilter.Residual:
		return false
	}
	return true
}

func (o *optimiser) pushUnion(n *plan.Union, above conditions) plan.Node {
	union := &plan.Union{Out: n.Out, Sources: n.Sources}
	for b, branch := range n.Branches {
		var below conditions
		for _, condition := range above {
			below = append(below, sqlfilter.Substitute(condition, func(column *sqlfilter.ColumnRef) sqlfilter.Expr {
				return n.Sources[b][slices.IndexFunc(n.Out, func(out plan.Column) bool { return out.Index == column.Index })]
			}))
		}
		union.Branches = append(union.Branches, o.push(branch, below))
	}
	return union
}

// topOf tells a sort that only its first rows are wanted.
func topOf(node plan.Node, rows int64) plan.Node {
	if rows == 0 || rows == math.MaxInt64 {
		return node
	}
	switch n := node.(type) {
	case *plan.Project:
		return &plan.Project{Input: topOf(n.Input, rows), Keep: n.Keep, Compute: n.Compute}
	case *plan.Limit:
		return &plan.Limit{Input: topOf(n.Input, sum(n.Offset, min(n.Rows, rows))), Offset: n.Offset, Rows: min(n.Rows, rows)}
	case *plan.Sort:
		if n.Top == 0 || rows < n.Top {
			return &plan.Sort{Input: n.Input, Keys: n.Keys, Top: rows}
		}
	}
	return node
}

func sum(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }
