package aggregate

import (
	"cmp"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter"
)

// inputs evaluates keys and arguments. Each result gets a slot after those of
// the query, from which a larger expression that contains it reads it.
type inputs struct {
	slots int
	exprs []sqlfilter.Expr
	order []int // smallest first
}

// evaluated is one worker's space for inputs.
type evaluated struct {
	evaluator sqlfilter.Evaluator
	batch     vector.Batch
}

func newInputs(exprs []sqlfilter.Expr, slots int) *inputs {
	in := &inputs{slots: slots, exprs: slices.Clone(exprs)}
	for i := range exprs {
		in.order = append(in.order, i)
	}
	slices.SortStableFunc(in.order, func(i, j int) int { return cmp.Compare(sqlfilter.Size(exprs[i]), sqlfilter.Size(exprs[j])) })
	for done, i := range in.order {
		in.exprs[i] = sqlfilter.Replace(exprs[i], func(part sqlfilter.Expr) sqlfilter.Expr {
			for _, j := range in.order[:done] {
				if size := sqlfilter.Size(part); size > 1 && size == sqlfilter.Size(exprs[j]) && sqlfilter.Same(part, exprs[j]) {
					return &sqlfilter.ColumnRef{Index: slots + j, Column: types.Column{Name: part.String(), Type: part.Type()}}
				}
			}
			return nil
		})
	}
	return in
}

func (in *inputs) eval(e *evaluated, batch *vector.Batch) (results []*vector.Vector, err error) {
	e.batch.Rows, e.batch.Columns = batch.Rows, vector.Resize(e.batch.Columns, in.slots+len(in.exprs))
	copy(e.batch.Columns, batch.Columns)
	results = e.batch.Columns[in.slots:]
	for _, i := range in.order {
		if results[i], err = e.evaluator.Eval(in.exprs[i], &e.batch); err != nil {
			return nil, err
		}
	}
	return results, nil
}
