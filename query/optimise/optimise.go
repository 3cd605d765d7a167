package optimise

import (
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// Query returns an equivalent query. It reads a few pages of each table of a join, and of no other.
func Query(q *plan.Query) (*plan.Query, error) {
	o := &optimiser{}
	root := o.push(q.Root, nil)
	if o.err != nil {
		return nil, o.err
	}
	better, needed := *q, plan.Needs{}
	needed.Add(plan.AssignedExprs(q.Outputs)...)
	better.Root = prune(computeTextKeys(root, &better.Slots), needed)
	return &better, nil
}

// prune drops the columns, and the work for them, that are not needed above a node.
func prune(node plan.Node, needed plan.Needs) plan.Node {
	node = needed.Descend(node, func(input plan.Node) plan.Node { return prune(input, needed) })
	if project, ok := node.(*plan.Project); ok && len(project.Compute) == 0 {
		return project.Input
	}
	return node
}

type optimiser struct {
	estimates map[plan.Node]*estimate
	err       error // the first failure to read statistics
}

// slots is a set of columns. Its methods never change it.
type slots []uint64

func slotsOf(columns []plan.Column) (s slots) {
	for _, column := range columns {
		s = s.add(column.Index)
	}
	return s
}

func (s slots) add(slot int) slots {
	s = append(s, make(slots, max(slot/64+1-len(s), 0))...)
	s[slot/64] |= 1 << (slot % 64)
	return s
}

func (s slots) has(slot int) bool { return slot/64 < len(s) && s[slot/64]>>(slot%64)&1 != 0 }

func (s slots) holds(column plan.Column) bool { return s.has(column.Index) }

// covers reports whether an expression reads no other column.
func (s slots) covers(expr sqlfilter.Expr) bool {
	for _, slot := range sqlfilter.Columns(expr) {
		if !s.has(slot) {
			return false
		}
	}
	return true
}

// partition keeps the order within each half.
func partition[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

func where[T any](items []T, test func(T) bool) []T {
	yes, _ := partition(items, test)
	return yes
}
