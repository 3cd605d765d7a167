package match

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/query/aggregate"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

// Definition is a view's query, split into a core whose rows are stored and the
// steps above it. A grouped view stores every group, before HAVING, and an average
// as a sum and a count, so that groups can be merged. It is immutable.
type Definition struct {
	query *plan.Query
	core  plan.Node
	fill  *plan.Query

	*block
	equal   bindings
	grouped bool
	// The stored columns are the values, which are the keys if grouped, then the calls.
	// Both are written over the block's inputs.
	values []plan.Assignment
	calls  []plan.Call
	schema types.Schema
}

// Define analyses a view's query.
func Define(q *plan.Query) (*Definition, error) {
	q, needed := projected(q)
	d := &Definition{query: q, core: findCore(q.Root)}
	d.query.Root = d.around(needed, q.Root)
	d.fill = &plan.Query{Root: d.core, Slots: q.Slots}
	if group, ok := d.core.(*plan.Aggregate); ok {
		if err := d.storeGroups(group); err != nil {
			return nil, err
		}
	} else {
		d.storeRows(needed.Among(d.core.Columns()))
	}
	d.equal = d.equated()
	d.describe()
	return d, nil
}

// findCore looks below the projections, filters and sorts for a grouping, or else
// for the most that can be done before a sort.
func findCore(root plan.Node) plan.Node {
	for core, node := root, root; ; node = node.Inputs()[0] {
		switch n := node.(type) {
		case *plan.Project, *plan.Filter:
		case *plan.Sort:
			core = n.Input
		case *plan.Aggregate:
			return n
		default:
			return core
		}
	}
}

// around copies the steps above the core, without what the outputs do not need.
func (d *Definition) around(needed plan.Needs, node plan.Node) plan.Node {
	if node == d.core {
		return node
	}
	return needed.Descend(node, func(input plan.Node) plan.Node { return d.around(needed, input) })
}

func (d *Definition) storeRows(columns []plan.Column) {
	d.block = flatten(d.core)
	for _, column := range columns {
		d.values = append(d.values, plan.Assignment{Column: column, Expr: d.computed.apply(column)})
	}
}

func (d *Definition) storeGroups(group *plan.Aggregate) error {
	d.block, d.grouped = flatten(group.Input), true
	for _, key := range group.Keys {
		d.values = append(d.values, plan.Assignment{Column: key.Column, Expr: d.computed.apply(key.Expr)})
	}
	stored := &plan.Aggregate{Input: group.Input, Keys: group.Keys}
	for _, call := range group.Calls {
		for _, function := range parts(call) {
			part := plan.Call{Function: function, Argument: d.computed.apply(call.Argument), Distinct: call.Distinct}
			if d.findCall(part, bindings{}) >= 0 {
				continue
			}
			if err := place(&part, &d.fill.Slots); err != nil {
				return err
			}
			d.calls = append(d.calls, part)
			part.Argument = call.Argument
			stored.Calls = append(stored.Calls, part)
		}
	}
	d.fill.Root = stored
	return nil
}

// parts lists the functions that are stored for a call.
func parts(call plan.Call) []string {
	if call.Function == "avg" && call.Argument.Type().IsNumber() {
		return []string{"sum", "count"}
	}
	return []string{call.Function}
}

// place gives a call a column for its result.
func place(call *plan.Call, slots *plan.Slots) error {
	argument, spelled := types.Type{}, "*"
	if call.Argument != nil {
		argument, spelled = call.Argument.Type(), call.Argument.String()
	}
	result, err := aggregate.ResultType(call.Function, argument)
	call.Column = slots.New(types.Column{Name: fmt.Sprintf("%s(%s)", call.Function, spelled), Type: result})
	call.Column.Column.Declared = call.Argument != nil && sqlfilter.Chosen(call.Argument)
	return err
}

func (d *Definition) findCall(call plan.Call, equal bindings) int {
	return slices.IndexFunc(d.calls, func(stored plan.Call) bool {
		return stored.Function == call.Function && stored.Distinct == call.Distinct && same(equal.apply(stored.Argument), call.Argument)
	})
}

// describe makes the schema, and the outputs that fill it.
func (d *Definition) describe() {
	columns := plan.Assigned(d.values)
	for _, call := range d.calls {
		columns = append(columns, call.Column)
	}
	for _, column := range columns {
		d.store(column.Column.Name, column)
	}
	if len(columns) == 0 { // rows without a column cannot be stored
		d.store("present", sqlfilter.ExprOf(predicate.Always{}))
	}
	for i, name := range d.schema.DistinctNames() {
		d.schema[i].Name = name
	}
}

func (d *Definition) store(name string, value sqlfilter.Expr) {
	column := types.Column{
		ID: types.ColumnID(len(d.schema) + 1), Name: strings.ToValidUTF8(fmt.Sprintf("%.80s", name), "?"), Type: value.Type(), Declared: true,
	}
	d.schema = append(d.schema, column)
	d.fill.Outputs = append(d.fill.Outputs, plan.Assignment{Column: d.fill.Slots.New(column), Expr: value})
}

// Schema lists the stored columns.
func (d *Definition) Schema() types.Schema { return d.schema }

// Fill is the query whose rows are stored.
func (d *Definition) Fill() *plan.Query { return d.fill }

// Grouped reports whether new rows must be merged with the stored ones, rather than appended.
func (d *Definition) Grouped() bool { return d.grouped }

// Additive reports whether the view over two parts of a table can be made from the views over each.
func (d *Definition) Additive(table relation.Relation) bool {
	reads := func(node plan.Node) bool {
		scan, ok := node.(*plan.Scan)
		return ok && relation.Same(scan.Relation, table)
	}
	uses := slices.DeleteFunc(plan.Scans(d.core), func(scan *plan.Scan) bool { return !reads(scan) })
	return len(uses) == 1 && len(d.values)+len(d.calls) > 0 && slices.ContainsFunc(d.inputs, reads) &&
		!slices.ContainsFunc(d.calls, func(call plan.Call) bool { return merger(call) == "" })
}

// Merge is the query that combines the stored groups with those of Fill. The view must be additive.
func (d *Definition) Merge(v View) (*plan.Query, error) {
	q := &plan.Query{Slots: d.fill.Slots}
	old := v.scan(&q.Slots)
	both := &plan.Union{Branches: []plan.Node{old, d.fill.Root}, Sources: [][]plan.Column{old.Read, d.fill.Root.Columns()}}
	group := &plan.Aggregate{Input: both}
	for i, column := range d.schema {
		both.Out = append(both.Out, q.Slots.New(column))
		var merged sqlfilter.Expr
		if i < len(d.values) {
			key := plan.Assignment{Column: q.Slots.New(column), Expr: both.Out[i]}
			group.Keys, merged = append(group.Keys, key), key.Column
		} else {
			var err error
			if merged, err = rollUp(group, d.calls[i-len(d.values)], both.Out[i], &q.Slots); err != nil {
				return nil, err
			}
		}
		q.Outputs = append(q.Outputs, plan.Assignment{Column: q.Slots.New(column), Expr: merged})
	}
	q.Root = group
	return q, nil
}

// merger names the function that combines a call's results over parts of a group, if there is one.
func merger(call plan.Call) string {
	switch {
	case call.Function == "min" || call.Function == "max":
		return call.Function
	case !call.Distinct && (call.Function == "sum" || call.Function == "count"):
		return "sum"
	}
	return ""
}

// rollUp adds to a grouping the call that combines partial results, and returns the total.
func rollUp(group *plan.Aggregate, call plan.Call, partial sqlfilter.Expr, slots *plan.Slots) (sqlfilter.Expr, error) {
	merge := plan.Call{Function: merger(call), Argument: partial}
	if err := place(&merge, slots); err != nil {
		return nil, err
	}
	group.Calls = append(group.Calls, merge)
	if call.Function == "count" {
		return sqlfilter.AsCount(merge.Column)
	}
	return merge.Column, nil
}

// projected returns the same query with its outputs computed by its root, and the needs of that root.
func projected(q *plan.Query) (*plan.Query, plan.Needs) {
	root := &plan.Project{Input: q.Root}
	result, needed := &plan.Query{Root: root, Slots: q.Slots, Volatile: q.Volatile}, plan.Needs{}
	for _, output := range q.Outputs {
		column := result.Slots.New(output.Column.Column)
		root.Compute = append(root.Compute, plan.Assignment{Column: column, Expr: output.Expr})
		result.Outputs = append(result.Outputs, plan.Assignment{Column: output.Column, Expr: column})
		needed.Add(column)
	}
	return result, needed
}
