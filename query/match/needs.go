package match

import (
	"slices"

	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// needs is the slots that the operators above a node read.
type needs map[int]bool

func (n needs) add(exprs ...sqlfilter.Expr) {
	for _, expr := range exprs {
		if expr != nil {
			for _, slot := range sqlfilter.Columns(expr) {
				n[slot] = true
			}
		}
	}
}

func (n needs) among(columns []plan.Column) []plan.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(column plan.Column) bool { return !n[column.Index] })
}

// descend notes what a node reads, and returns a copy over the inputs that visit
// returns. Those must give every column that is needed by then, and may lack the rest.
func (n needs) descend(node plan.Node, visit func(plan.Node) plan.Node) plan.Node {
	switch node := node.(type) {
	case *plan.Filter:
		n.add(node.Conditions...)
		return &plan.Filter{Input: visit(node.Input), Conditions: node.Conditions}
	case *plan.Project:
		project := &plan.Project{Keep: n.among(node.Keep)}
		for _, a := range node.Compute {
			if n[a.Column.Index] {
				project.Compute = append(project.Compute, a)
				n.add(a.Expr)
			}
		}
		project.Input = visit(node.Input)
		return project
	case *plan.Aggregate:
		for _, key := range node.Keys {
			n.add(key.Expr)
		}
		for _, call := range node.Calls {
			n.add(call.Argument)
		}
		return &plan.Aggregate{Input: visit(node.Input), Keys: node.Keys, Calls: node.Calls}
	case *plan.Join:
		join := *node
		join.Keep = n.among(node.Keep)
		n.add(node.Condition)
		for _, key := range node.Keys {
			n.add(key.Left, key.Right)
		}
		join.Left, join.Right = visit(node.Left), visit(node.Right)
		return &join
	case *plan.Sort:
		for _, key := range node.Keys {
			n.add(key.Expr)
		}
		return &plan.Sort{Input: visit(node.Input), Keys: node.Keys, Top: node.Top}
	case *plan.Limit:
		return &plan.Limit{Input: visit(node.Input), Offset: node.Offset, Rows: node.Rows}
	case *plan.Union:
		union := &plan.Union{Out: node.Out, Sources: node.Sources}
		for i, branch := range node.Branches {
			for _, column := range node.Sources[i] {
				n.add(column)
			}
			union.Branches = append(union.Branches, visit(branch))
		}
		return union
	}
	return node
}

// projected returns the same query with its outputs computed by its root, and the needs of that root.
func projected(q *plan.Query) (*plan.Query, needs) {
	root := &plan.Project{Input: q.Root}
	result, needed := &plan.Query{Root: root, Slots: q.Slots, Volatile: q.Volatile}, needs{}
	for _, output := range q.Outputs {
		column := result.Slots.New(output.Column.Column)
		root.Compute = append(root.Compute, plan.Assignment{Column: column, Expr: output.Expr})
		result.Outputs = append(result.Outputs, plan.Assignment{Column: output.Column, Expr: column})
		needed.add(column)
	}
	return result, needed
}
