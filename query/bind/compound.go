package bind

import (
	"strconv"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/aggregate"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

func (k *block) values(n *syntax.Values) (r result, err error) {
	if len(n.Rows[0]) > limits.Columns {
		return r, binding.ErrTooManyColumns
	}
	k.clause = "VALUES"
	values := &plan.Values{Rows: make([][]sqlfilter.Expr, len(n.Rows))}
	cells := make([]sqlfilter.Expr, len(n.Rows))
	for c := range n.Rows[0] {
		for i, row := range n.Rows {
			if cells[i], err = k.expressions().Expr(row[c]); err != nil {
				return r, err
			}
		}
		unified, err := k.clock.Unify(cells...)
		if err != nil {
			return r, fault.Invalid.Errorf("in column %d of VALUES: %w", c+1, err)
		}
		for i, cell := range unified {
			values.Rows[i] = append(values.Rows[i], cell)
		}
		column := k.slots.New(types.Column{Name: "col" + strconv.Itoa(c), Type: unified[0].Type()})
		values.Out, r.scope = append(values.Out, column), append(r.scope, entryOf(column.Column.Name, column))
	}
	if len(k.subqueries) > 0 {
		return r, fault.Invalid.Errorf("a subquery in VALUES is not supported; use SELECT and UNION ALL")
	}
	r.node = values
	return r, nil
}

func (b *binder) compound(n *syntax.Compound, around surroundings) (r result, err error) {
	start := int(b.slots)
	branches := make([]result, len(n.Branches))
	for i, body := range n.Branches {
		if branches[i], err = b.body(body, nil, around, asTable); err != nil {
			return r, err
		}
		if got, want := len(branches[i].scope), len(branches[0].scope); got != want {
			return r, fault.Invalid.Errorf("the sides of %s have %d and %d columns; select as many in each", n.Op, want, got)
		}
	}
	if n.Op == syntax.Intersect || n.Op == syntax.Except {
		return b.compare(n.Op, branches, start)
	}
	if r, err = b.union(n.Op, branches, start); err == nil && n.Op == syntax.Union {
		r.groupByAll(&b.slots)
	}
	return r, err
}

func (b *binder) union(op syntax.SetOp, branches []result, start int) (r result, err error) {
	union := &plan.Union{}
	sides := make([]sqlfilter.Expr, len(branches))
	for c, first := range branches[0].scope {
		for i, branch := range branches {
			sides[i] = branch.scope[c].Expr
		}
		unified, err := b.clock.Unify(sides...)
		if err != nil {
			return r, fault.Invalid.Errorf("in column %d of %s: %w", c+1, op, err)
		}
		column := b.slots.New(types.Column{Name: first.Name, Type: unified[0].Type(), Declared: true})
		column.Sample = sqlfilter.SamplerOf(unified...)
		for i, side := range unified {
			branches[i].scope[c].Expr, column.Column.Declared = side, column.Column.Declared && sqlfilter.Chosen(side)
		}
		union.Out, r.scope = append(union.Out, column), append(r.scope, entryOf(first.Name, column))
	}
	for _, branch := range branches {
		branch = b.stored(branch, start)
		sources := make([]plan.Column, len(branch.scope))
		for c, entry := range branch.scope {
			sources[c], _ = entry.Expr.(plan.Column)
		}
		union.Branches, union.Sources = append(union.Branches, branch.node), append(union.Sources, sources)
	}
	r.node = union
	return r, nil
}

// compare does INTERSECT or EXCEPT by numbering the branches, and seeing which of them each distinct row is in.
func (b *binder) compare(op syntax.SetOp, branches []result, start int) (result, error) {
	for i := range branches {
		number, err := formula(strconv.Itoa(i))
		if err != nil {
			return result{}, err
		}
		branches[i].scope = append(branches[i].scope, entryOf("branch", number))
	}
	r, err := b.union(op, branches, start)
	if err != nil {
		return r, err
	}
	last := len(r.scope) - 1
	call, test := plan.Call{Function: "max", Argument: r.scope[last].Expr}, "a = 0"
	if op == syntax.Intersect {
		call.Function, call.Distinct, test = "count", true, "a = "+strconv.Itoa(len(branches))
	}
	result, err := aggregate.ResultType(call.Function, call.Argument.Type())
	if err != nil {
		return r, err
	}
	call.Column, r.scope = b.slots.New(types.Column{Name: call.Function + "(branch)", Type: result}), r.scope[:last]
	r.groupByAll(&b.slots).Calls = []plan.Call{call}
	wanted, err := formula(test, call.Column)
	r.node = filtered(r.node, wanted)
	return r, err
}
