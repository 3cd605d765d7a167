package match

import (
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// Read is the view's own query over its stored rows, however old they are. Its slots follow those that are taken.
func (v View) Read(taken plan.Slots) (*plan.Query, error) {
	r := &reader{view: v, query: &plan.Query{Slots: taken}, moved: bindings{}}
	if r.query.Root = r.node(v.query.Root); r.query.Root == nil {
		return nil, fault.Internal.Errorf("the materialized view %q does not store what its query needs", v.Name)
	}
	r.query.Outputs = r.assignments(v.query.Outputs)
	return r.query, nil
}

// reader copies the steps above a view's core into new slots.
type reader struct {
	view  View
	query *plan.Query
	moved bindings
}

func (r *reader) node(node plan.Node) plan.Node {
	if node == r.view.core {
		return r.core()
	}
	input := r.node(node.Inputs()[0])
	if input == nil {
		return nil
	}
	switch n := node.(type) {
	case *plan.Project:
		return &plan.Project{Input: input, Keep: input.Columns(), Compute: r.assignments(n.Compute)}
	case *plan.Filter:
		filter := &plan.Filter{Input: input}
		for _, condition := range n.Conditions {
			filter.Conditions = append(filter.Conditions, r.moved.apply(condition))
		}
		return filter
	case *plan.Sort:
		sort := &plan.Sort{Input: input, Top: n.Top}
		for _, key := range n.Keys {
			key.Expr = r.moved.apply(key.Expr)
			sort.Keys = append(sort.Keys, key)
		}
		return sort
	}
	return nil
}

// core binds the core's columns to expressions over the stored ones.
func (r *reader) core() plan.Node {
	a := r.view.attempt(r.query.Slots, func(expr sqlfilter.Expr) (sqlfilter.Expr, bool) { return r.view.computed.apply(expr), true })
	r.query.Slots, a.stored.Origins = a.slots, plan.Scans(r.view.query.Root)
	// A view declares every column that it stores, but only its query can have asked for the order of text.
	for i, value := range plan.AssignedExprs(r.view.fill.Outputs) {
		stored := a.stored.Read[i]
		stored.Column.Inherited = !sqlfilter.Chosen(value)
		stored.Sample = sqlfilter.Stored(stored.Column, relation.Sampler(r.view.Stored))
	}
	for i, value := range r.view.values {
		r.moved[value.Column.Index] = a.stored.Read[i]
	}
	if group, ok := r.view.core.(*plan.Aggregate); ok {
		for _, call := range group.Calls {
			if r.moved[call.Column.Index] = a.call(call, nil); r.moved[call.Column.Index] == nil {
				return nil
			}
		}
	}
	return a.stored
}

func (r *reader) assignments(assignments []plan.Assignment) (moved []plan.Assignment) {
	for _, a := range assignments {
		expr, column := r.moved.apply(a.Expr), r.query.Slots.New(a.Column.Column)
		column.Sample = sqlfilter.SamplerOf(expr)
		moved = append(moved, plan.Assignment{Expr: expr, Column: column})
	}
	for i, a := range assignments {
		r.moved[a.Column.Index] = moved[i].Column
	}
	return moved
}
