package bind

import (
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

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
