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
	better := *q
	better.Root = prune(root, slots(nil).with(plan.AssignedExprs(q.Outputs)...))
	return &better, nil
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

// with adds the columns that some expressions read. A nil expression reads none.
func (s slots) with(exprs ...sqlfilter.Expr) slots {
	more := append(slots(nil), s...)
	for _, expr := range exprs {
		if expr != nil {
			for _, slot := range sqlfilter.Columns(expr) {
				more = more.add(slot)
			}
		}
	}
	return more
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
