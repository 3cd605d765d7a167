package match

import (
	"slices"

	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// attempt tries to answer one block of a query from one view.
type attempt struct {
	view   View
	slots  plan.Slots
	stored *plan.Scan
	// translate writes an expression of the query over the view's inputs.
	translate func(sqlfilter.Expr) (sqlfilter.Expr, bool)
	filters   []sqlfilter.Expr // over the stored columns
}

func (v View) attempt(slots plan.Slots, translate func(sqlfilter.Expr) (sqlfilter.Expr, bool)) *attempt {
	a := &attempt{view: v, slots: slots, translate: translate}
	a.stored = v.scan(&a.slots)
	return a
}

// restrict checks that the view has every row that the conditions keep, and notes those that it must still apply.
func (a *attempt) restrict(conditions []sqlfilter.Expr) bool {
	wanted := make([]sqlfilter.Expr, len(conditions))
	for i, condition := range conditions {
		var ok bool
		if wanted[i], ok = a.translate(condition); !ok {
			return false
		}
	}
	held := sqlfilter.Normalize(a.view.conditions...)
	if !sqlfilter.Implies(sqlfilter.Normalize(wanted...), held) {
		return false
	}
	for i, condition := range wanted {
		if sqlfilter.Implies(held, sqlfilter.Normalize(condition)) {
			continue
		}
		filter, ok := a.express(conditions[i])
		if !ok {
			return false
		}
		a.filters = append(a.filters, filter)
	}
	return true
}

// express writes an expression of the query over the stored values.
func (a *attempt) express(expr sqlfilter.Expr) (sqlfilter.Expr, bool) {
	expr, ok := a.translate(expr)
	if !ok {
		return nil, false
	}
	values := make([]sqlfilter.Expr, len(a.view.values))
	for i, value := range a.view.values {
		values[i] = a.view.equal.apply(value.Expr)
	}
	whole := a.view.equal.apply(expr)
	result := sqlfilter.Replace(whole, func(part sqlfilter.Expr) sqlfilter.Expr {
		i := slices.IndexFunc(values, func(value sqlfilter.Expr) bool { return same(value, part) })
		if i >= 0 && (part == whole || len(sqlfilter.Columns(part)) > 0) {
			return a.stored.Read[i]
		}
		if _, isColumn := part.(plan.Column); isColumn {
			ok = false
		}
		return nil
	})
	return result, ok
}

func (a *attempt) filtered() plan.Node {
	if len(a.filters) == 0 {
		return a.stored
	}
	return &plan.Filter{Input: a.stored, Conditions: a.filters}
}

// rows returns a node with some columns of an ungrouped block, or nil.
func (a *attempt) rows(columns []plan.Column) plan.Node {
	project := &plan.Project{Input: a.filtered()}
	for _, column := range columns {
		expr, ok := a.express(column)
		if !ok {
			return nil
		}
		project.Compute = append(project.Compute, plan.Assignment{Column: column, Expr: expr})
	}
	return project
}

// groups returns a node with the columns of a grouping, or nil.
func (a *attempt) groups(wanted *plan.Aggregate, needed plan.Needs) plan.Node {
	if len(a.view.values) == 0 && len(wanted.Keys) > 0 {
		return nil // the view has a row even if its input has none
	}
	keys := slices.Clone(wanted.Keys)
	for i, key := range keys {
		var ok bool
		if keys[i].Expr, ok = a.express(key.Expr); !ok {
			return nil
		}
	}
	project := &plan.Project{Input: a.filtered(), Compute: keys}
	var coarser *plan.Aggregate
	if !a.keepsGroups(keys) {
		coarser = &plan.Aggregate{Input: project.Input, Keys: keys}
		project = &plan.Project{Input: coarser, Keep: plan.Assigned(keys)}
	}
	for _, call := range wanted.Calls {
		if !needed[call.Column.Index] {
			continue
		}
		result := a.call(call, coarser)
		if result == nil || result.Type() != call.Column.Type() {
			return nil
		}
		project.Compute = append(project.Compute, plan.Assignment{Column: call.Column, Expr: result})
	}
	return project
}

// keepsGroups reports whether each stored row that passes the filters is one group under some keys.
func (a *attempt) keepsGroups(keys []plan.Assignment) bool {
	if len(keys) == 0 && len(a.filters) > 0 {
		return false // there must be a row even if none passes
	}
	for _, value := range a.view.values {
		first := slices.IndexFunc(a.view.values, func(other plan.Assignment) bool {
			return same(a.view.equal.apply(other.Expr), a.view.equal.apply(value.Expr))
		})
		if !slices.ContainsFunc(keys, func(key plan.Assignment) bool { return same(key.Expr, a.stored.Read[first]) }) {
			return false
		}
	}
	return true
}

// call returns the result of a call, over the coarser grouping if there is one, or nil.
func (a *attempt) call(call plan.Call, coarser *plan.Aggregate) sqlfilter.Expr {
	var results []sqlfilter.Expr
	for _, function := range parts(call) {
		result := a.part(plan.Call{Function: function, Argument: call.Argument, Distinct: call.Distinct}, coarser)
		if result == nil {
			return nil
		}
		results = append(results, result)
	}
	if len(results) == 1 {
		return results[0]
	}
	average, err := sqlfilter.Average(results[0], results[1])
	if err != nil {
		return nil
	}
	return average
}

func (a *attempt) part(call plan.Call, coarser *plan.Aggregate) sqlfilter.Expr {
	argument, ok := a.translate(call.Argument)
	if !ok {
		return nil
	}
	i := a.view.findCall(plan.Call{Function: call.Function, Argument: a.view.equal.apply(argument), Distinct: call.Distinct}, a.view.equal)
	switch {
	case i >= 0 && coarser == nil:
		return a.stored.Read[len(a.view.values)+i]
	case i >= 0 && merger(call) != "":
		if total, err := rollUp(coarser, call, a.stored.Read[len(a.view.values)+i], &a.slots); err == nil {
			return total
		}
	case coarser != nil && len(a.view.values) > 0 && (call.Distinct || call.Function == "min" || call.Function == "max"):
		// These ignore repeats, so the stored keys serve as well as the rows.
		if call.Argument, ok = a.express(call.Argument); ok && place(&call, &a.slots) == nil {
			coarser.Calls = append(coarser.Calls, call)
			return call.Column
		}
	}
	return nil
}
