package bind

import (
	"errors"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/aggregate"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// grouping is an Aggregate while its keys and calls are gathered.
type grouping struct {
	plan.Aggregate
	slots *plan.Slots
}

// aggregateCall returns a node if it calls an aggregate function.
func aggregateCall(n syntax.Node) (*syntax.Call, error) {
	call, ok := n.(*syntax.Call)
	switch {
	case ok && aggregate.Is(call.Name):
		return call, nil
	case ok && call.Filter != nil:
		return nil, fault.Invalid.Errorf("FILTER goes only with an aggregate function, which %s is not", call.Name)
	}
	return nil, nil
}

// key groups by an expression, and returns the column that holds it.
func (g *grouping) key(name string, expr sqlfilter.Expr) plan.Column {
	expr = sqlfilter.Unmarked(expr)
	if column := g.keyFor(expr); column != nil {
		return column
	}
	column := slotFor(g.slots, name, expr)
	g.Keys = append(g.Keys, plan.Assignment{Column: column, Expr: expr})
	return column
}

func (g *grouping) keyFor(expr sqlfilter.Expr) plan.Column {
	for _, key := range g.Keys {
		if sqlfilter.Same(key.Expr, expr) {
			return key.Column
		}
	}
	return nil
}

// gives reports whether a column is a key or the result of a call.
func (g *grouping) gives(column plan.Column) bool {
	return slices.ContainsFunc(g.Calls, func(c plan.Call) bool { return c.Column == column }) ||
		slices.ContainsFunc(g.Keys, func(k plan.Assignment) bool { return k.Column == column })
}

// rewrite makes an expression read the keys wherever it can.
func (g *grouping) rewrite(expr sqlfilter.Expr) sqlfilter.Expr {
	return sqlfilter.Replace(expr, func(part sqlfilter.Expr) sqlfilter.Expr {
		if _, isColumn := part.(plan.Column); !isColumn && sqlfilter.Size(part) == 1 {
			return part // A constant is better than a key that holds it.
		}
		if key := g.keyFor(part); key != nil {
			return key
		}
		return nil
	})
}

// over is rewrite that fails if a column of the ungrouped rows remains.
func (g *grouping) over(expr sqlfilter.Expr, ungrouped func(plan.Column) bool, advice string) (sqlfilter.Expr, error) {
	expr = g.rewrite(expr)
	for _, column := range sqlfilter.Refs(expr) {
		if ungrouped(column) {
			return nil, fault.Invalid.Errorf("%s may have several values in a group; %s, or put it in an aggregate function such as min", column, advice)
		}
	}
	return expr, nil
}

// call returns the column for an aggregate function. A call that is repeated is computed once.
func (g *grouping) call(n *syntax.Call, arguments binding.Binder) (sqlfilter.Expr, error) {
	argument, err := argumentOf(n, arguments)
	if err != nil {
		return nil, err
	}
	for _, c := range g.Calls {
		if c.Function == n.Name && c.Distinct == n.Distinct && (c.Argument == nil) == (argument == nil) && sqlfilter.Same(c.Argument, argument) {
			return c.Column, nil
		}
	}
	if len(g.Calls) == limits.Columns {
		return nil, fault.Invalid.Errorf("a query may compute at most %d aggregates", limits.Columns)
	}
	var given types.Type
	if argument != nil {
		given = argument.Type()
	}
	result, err := aggregate.ResultType(n.Name, given)
	if err != nil && given.IsString() {
		err = errors.New(sqlfilter.TextAdvice(argument, source(arguments.Text, n.Args[0]), types.Type{}))
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot compute %.200s: %w", source(arguments.Text, n), err)
	}
	column := g.slots.New(types.Column{Name: title(arguments.Text, n), Type: result})
	if result.IsString() { // one of the argument's values
		column.Column.Declared, column.Sample = sqlfilter.Chosen(argument), sqlfilter.SamplerOf(argument)
	}
	g.Calls = append(g.Calls, plan.Call{Column: column, Function: n.Name, Argument: argument, Distinct: n.Distinct})
	return column, nil
}

// argumentOf returns nil for count(*). FILTER makes the argument null, which every aggregate skips.
func argumentOf(n *syntax.Call, arguments binding.Binder) (argument sqlfilter.Expr, err error) {
	if err := checkKeyword(n.BeforeSign, arguments.Scope); err != nil {
		return nil, err
	}
	switch {
	case len(n.Args) == 1:
		if argument, err = arguments.Expr(n.Args[0]); err != nil {
			return nil, err
		}
		if n.Name == "min" || n.Name == "max" || n.Name == "median" {
			err = sqlfilter.CheckOrder(argument, source(arguments.Text, n.Args[0]))
		}
	case n.Name != "count" || len(n.Args) > 1:
		err = fault.Invalid.Errorf("cannot compute %.200s: %s takes one column or expression", source(arguments.Text, n), n.Name)
	}
	if err != nil || n.Filter == nil {
		return argument, err
	}
	condition, err := arguments.Condition(n.Filter)
	if err != nil {
		return nil, err
	}
	if argument == nil {
		argument = condition
	}
	return onlyIf(condition, argument)
}

// groupByAll keeps one of each set of equal rows.
func (r *result) groupByAll(slots *plan.Slots) *grouping {
	g := &grouping{Aggregate: plan.Aggregate{Input: r.node}, slots: slots}
	for i, entry := range r.scope {
		r.scope[i] = entryOf(entry.Name, g.key(entry.Name, entry.Expr))
		if sqlfilter.Unmarked(entry.Expr) != entry.Expr {
			r.scope[i] = entryOf(entry.Name, g.rewrite(entry.Expr))
		}
	}
	r.node = &g.Aggregate
	return g
}
