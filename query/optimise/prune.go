package optimise

import (
	"slices"

	"example.com/tablefs/query/plan"
)

// prune drops the columns, and the work for them, that are not needed above a node.
func prune(node plan.Node, needed slots) plan.Node {
	wanted := func(a plan.Assignment) bool { return needed.holds(a.Column) }
	switch n := node.(type) {
	case *plan.Scan:
		scan := *n
		scan.Read = where(n.Read, needed.holds)
		return &scan
	case *plan.Filter:
		return &plan.Filter{Input: prune(n.Input, needed.with(n.Conditions...)), Conditions: n.Conditions}
	case *plan.Project:
		compute := where(n.Compute, wanted)
		if len(compute) == 0 {
			return prune(n.Input, needed)
		}
		return &plan.Project{Input: prune(n.Input, needed.with(plan.AssignedExprs(compute)...)), Keep: where(n.Keep, needed.holds), Compute: compute}
	case *plan.Aggregate:
		calls := where(n.Calls, func(call plan.Call) bool { return needed.holds(call.Column) })
		if len(n.Keys)+len(calls) == 0 {
			calls = n.Calls[:min(len(n.Calls), 1)]
		}
		below := slots(nil).with(plan.AssignedExprs(n.Keys)...)
		for _, call := range calls {
			below = below.with(call.Argument)
		}
		return &plan.Aggregate{Input: prune(n.Input, below), Keys: n.Keys, Calls: calls}
	case *plan.Sort:
		for _, key := range n.Keys {
			needed = needed.with(key.Expr)
		}
		return &plan.Sort{Input: prune(n.Input, needed), Keys: n.Keys, Top: n.Top}
	case *plan.Limit:
		return &plan.Limit{Input: prune(n.Input, needed), Offset: n.Offset, Rows: n.Rows}
	case *plan.Join:
		join := *n
		join.Keep, needed = where(n.Keep, needed.holds), needed.with(n.Condition)
		for _, key := range n.Keys {
			needed = needed.with(key.Left, key.Right)
		}
		join.Left, join.Right = prune(n.Left, needed), prune(n.Right, needed)
		return &join
	case *plan.Union:
		return pruneUnion(n, needed)
	}
	return node
}

func pruneUnion(n *plan.Union, needed slots) plan.Node {
	union := &plan.Union{Out: where(n.Out, needed.holds)}
	for b, branch := range n.Branches {
		var sources []plan.Column
		for _, out := range union.Out {
			sources = append(sources, n.Sources[b][slices.Index(n.Out, out)])
		}
		union.Branches, union.Sources = append(union.Branches, prune(branch, slotsOf(sources))), append(union.Sources, sources)
	}
	return union
}
