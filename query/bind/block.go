package bind

import (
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

// block is one SELECT while it is bound. It is the hooks of its expressions.
type block struct {
	*binder
	surroundings
	input
	correlation
	start  int    // its first slot; those before belong to the queries around it
	clause string // the one being bound
	use    use
	items  []*item
	// subqueries are joins that wait for their left side, until the clause that holds them is bound.
	subqueries []*plan.Join

	groups     *grouping // nil until the keys are bound, and inside an aggregate's argument
	groupStart int       // the first slot above the grouping
}

func (b *binder) newBlock(around surroundings) *block {
	return &block{binder: b, surroundings: around, start: int(b.slots)}
}

func (k *block) expressions() binding.Binder {
	return k.among(k.columns)
}

// Bind takes names, aggregates and subqueries.
func (k *block) Bind(n syntax.Node) (sqlfilter.Expr, error) {
	if k.expanding > 0 {
		if k.terms++; k.terms > limits.QueryTerms {
			return nil, tooLarge(limits.QueryTerms, "terms")
		}
	}
	switch n := n.(type) {
	case *syntax.Name, *syntax.Field:
		entry, err := k.column(n)
		return entry.Expr, err
	case *syntax.Subquery:
		return k.scalar(n.Query)
	case *syntax.Exists:
		return k.exists(n.Query)
	case *syntax.InQuery:
		return k.in(n)
	}
	call, err := aggregateCall(n)
	if call == nil {
		return nil, err
	}
	return k.aggregate(call)
}

// Part has the scan read the part, unless the whole is a key and so the only way past the grouping.
func (k *block) Part(whole plan.Column, part types.Column) plan.Column {
	scan := k.scans[whole.Index]
	if scan == nil || k.groups != nil && k.groups.keyFor(whole) != nil {
		return nil
	}
	column := readPart(scan, part, &k.slots)
	k.scans[column.Index], k.wholes[column.Index] = scan, k.slotOf(whole)
	return column
}

// attach joins the waiting subqueries to a node.
func (k *block) attach(node plan.Node) plan.Node {
	for _, join := range k.subqueries {
		join.Left, node = node, join
	}
	k.subqueries = nil
	return node
}

func (k *block) selectBlock(n *syntax.Block, order []syntax.OrderItem, use use) (r result, err error) {
	k.use, k.node = use, oneRow()
	if n.From != nil {
		if k.input, err = k.source(n.From, k.surroundings); err != nil {
			return r, err
		}
	}
	if err := k.listItems(n.Items); err != nil {
		return r, err
	}
	if err := k.where(n.Where); err != nil {
		return r, err
	}
	if isGrouped(n, order) {
		if err := k.groupBy(n); err != nil {
			return r, err
		}
	}
	if r.scope, err = k.outputs(); err != nil {
		return r, err
	}
	keys, err := k.sortKeys(order)
	if err != nil {
		return r, err
	}
	if k.groups != nil {
		err = k.closeGroups(n.Having)
	}
	r.node, r.correlation = k.attach(k.node), k.correlation
	if err == nil && n.Distinct && use != asExistence && use != asSet && !r.total {
		r, err = k.distinct(r, keys)
	}
	if len(keys) > 0 && use == asTable {
		r.node = &plan.Sort{Input: r.node, Keys: keys}
	}
	return r, err
}

func isGrouped(n *syntax.Block, order []syntax.OrderItem) bool {
	return n.GroupByAll || n.GroupBy != nil || n.Having != nil ||
		slices.ContainsFunc(n.Items, func(i syntax.SelectItem) bool { return aggregates(i.Calls) }) ||
		slices.ContainsFunc(order, func(i syntax.OrderItem) bool { return aggregates(i.Calls) })
}

func aggregates(calls []string) bool { return slices.ContainsFunc(calls, aggregate.Is) }

// where filters by the plain conditions before any subquery is joined. In a
// subquery, it sets aside those that read the query around it.
func (k *block) where(n syntax.Node) error {
	if n == nil {
		return nil
	}
	k.clause = "WHERE"
	end := int(k.slots)
	condition, err := k.expressions().Condition(n)
	if err != nil {
		return err
	}
	var before, after []sqlfilter.Expr
	for _, term := range sqlfilter.Conjuncts(condition) {
		switch {
		case k.use != asTable && reads(term, k.isOuter):
			k.ties = append(k.ties, term)
		case reads(term, func(c plan.Column) bool { return k.slotOf(c) >= end }):
			after = append(after, term)
		default:
			before = append(before, term)
		}
	}
	k.node = filtered(k.attach(filtered(k.node, before...)), after...)
	return nil
}

func (k *block) isOuter(c plan.Column) bool { return k.slotOf(c) < k.start }
func (k *block) isInner(c plan.Column) bool { return !k.isOuter(c) }

func reads(expr sqlfilter.Expr, wanted func(plan.Column) bool) bool {
	return slices.ContainsFunc(sqlfilter.Refs(expr), wanted)
}

// finisher has each node pass on all its input's columns, which are known only
// at the end since a scan gains the parts that later clauses name. It also
// finds any outer column that is read where no join can supply it.
type finisher struct{ passed int }

func (f *finisher) finish(node plan.Node) ([]plan.Column, error) {
	var below [][]plan.Column
	for _, input := range node.Inputs() {
		columns, err := f.finish(input)
		if err != nil {
			return nil, err
		}
		below = append(below, columns)
	}
	all := slices.Concat(below...)
	if f.passed += len(all); f.passed > limits.QueryTerms {
		return nil, tooLarge(limits.QueryTerms, "columns to pass between its parts")
	}
	switch n := node.(type) {
	case *plan.Project:
		n.Keep = all
	case *plan.Join:
		if n.Keep = all; n.Mark != nil {
			n.Keep = below[0]
		}
		for _, key := range n.Keys {
			if err := requireColumns(below[1], key.Right); err != nil {
				return nil, err
			}
		}
	}
	return node.Columns(), requireColumns(all, node.Exprs()...)
}

func requireColumns(available []plan.Column, exprs ...sqlfilter.Expr) error {
	slots := make([]int, len(available))
	for i, column := range available {
		slots[i] = column.Index
	}
	slices.Sort(slots)
	for _, expr := range exprs {
		for _, column := range sqlfilter.Refs(expr) {
			if _, found := slices.BinarySearch(slots, column.Index); !found {
				return fault.Invalid.Errorf("this correlated use of %s is not supported: a subquery may read the query "+
					"just around it, in its own WHERE, and without LIMIT or UNION; write it as a join", column)
			}
		}
	}
	return nil
}
