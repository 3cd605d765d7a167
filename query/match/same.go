package match

import (
	"maps"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// maxPairings bounds the search among the ways to pair a table that is joined to itself.
const maxPairings = 200

// pairing maps the columns of a query to those of a view.
type pairing struct{ bindings }

// pairInputs offers each way to pair a query's inputs with a view's, until one is accepted.
func pairInputs(query, view []plan.Node, accept func(pairing) bool) bool {
	left := maxPairings
	var search func(p pairing, query, view []plan.Node) bool
	search = func(p pairing, query, view []plan.Node) bool {
		if len(query) == 0 {
			return accept(p)
		}
		for i := 0; i < len(view) && left > 0; i++ {
			next := pairing{maps.Clone(p.bindings)}
			if !next.sameNode(query[0], view[i]) {
				continue
			}
			if left--; search(next, query[1:], slices.Delete(slices.Clone(view), i, i+1)) {
				return true
			}
		}
		return false
	}
	return len(query) == len(view) && search(pairing{bindings{}}, query, view)
}

// sameNode reports whether two operators give the same rows, and pairs their columns.
func (p pairing) sameNode(query, view plan.Node) bool {
	if !slices.EqualFunc(query.Inputs(), view.Inputs(), p.sameNode) {
		return false
	}
	switch q := query.(type) {
	case *plan.Scan:
		v, ok := view.(*plan.Scan)
		return ok && p.sameScan(q, v)
	case *plan.Values:
		v, ok := view.(*plan.Values)
		return ok && slices.EqualFunc(q.Rows, v.Rows, p.sameExprs) && slices.EqualFunc(q.Out, v.Out, p.pair)
	case *plan.Filter:
		v, ok := view.(*plan.Filter)
		return ok && p.sameExprs(q.Conditions, v.Conditions)
	case *plan.Project:
		v, ok := view.(*plan.Project)
		return ok && slices.EqualFunc(q.Compute, v.Compute, p.sameAssignment)
	case *plan.Aggregate:
		v, ok := view.(*plan.Aggregate)
		return ok && slices.EqualFunc(q.Keys, v.Keys, p.sameAssignment) && slices.EqualFunc(q.Calls, v.Calls, p.sameCall)
	case *plan.Join:
		v, ok := view.(*plan.Join)
		return ok && q.Kind == v.Kind && p.sameExpr(q.Condition, v.Condition) &&
			slices.EqualFunc(q.Keys, v.Keys, p.sameJoinKey) && (q.Mark == nil || p.pair(q.Mark, v.Mark))
	case *plan.Sort:
		v, ok := view.(*plan.Sort)
		return ok && q.Top == v.Top && slices.EqualFunc(q.Keys, v.Keys, p.sameSortKey)
	case *plan.Limit:
		v, ok := view.(*plan.Limit)
		return ok && q.Offset == v.Offset && q.Rows == v.Rows
	case *plan.Union:
		v, ok := view.(*plan.Union)
		return ok && slices.EqualFunc(q.Sources, v.Sources, p.sameColumns) && slices.EqualFunc(q.Out, v.Out, p.pair)
	}
	return false
}

func (p pairing) sameScan(q, v *plan.Scan) bool {
	if len(q.Filters)+len(v.Filters) > 0 || !relation.Same(q.Relation, v.Relation) {
		return false
	}
	type part struct {
		id   types.ColumnID
		path types.Path
	}
	read := make(map[part]plan.Column, len(v.Read))
	for _, column := range v.Read {
		read[part{column.Column.ID, column.Column.Path}] = column
	}
	for _, column := range q.Read {
		if twin := read[part{column.Column.ID, column.Column.Path}]; twin != nil {
			p.pair(column, twin)
		}
	}
	return true
}

func (p pairing) pair(q, v plan.Column) bool {
	p.bindings[q.Index] = v
	return q.Type() == v.Type()
}

func (p pairing) sameExpr(q, v sqlfilter.Expr) bool {
	q, ok := p.translate(q)
	return ok && same(q, v)
}

func (p pairing) sameExprs(q, v []sqlfilter.Expr) bool { return slices.EqualFunc(q, v, p.sameExpr) }

func (p pairing) sameColumns(q, v []plan.Column) bool {
	return slices.EqualFunc(q, v, func(q, v plan.Column) bool { return p.sameExpr(q, v) })
}

func (p pairing) sameAssignment(q, v plan.Assignment) bool {
	return p.sameExpr(q.Expr, v.Expr) && p.pair(q.Column, v.Column)
}

func (p pairing) sameCall(q, v plan.Call) bool {
	return q.Function == v.Function && q.Distinct == v.Distinct && p.sameExpr(q.Argument, v.Argument) && p.pair(q.Column, v.Column)
}

func (p pairing) sameJoinKey(q, v plan.JoinKey) bool {
	return q.NullsEqual == v.NullsEqual && p.sameExpr(q.Left, v.Left) && p.sameExpr(q.Right, v.Right)
}

func (p pairing) sameSortKey(q, v plan.SortKey) bool {
	return q.Descending == v.Descending && q.NullsFirst == v.NullsFirst && p.sameExpr(q.Expr, v.Expr)
}

// same is sqlfilter.Same for expressions that may be absent.
func same(a, b sqlfilter.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	return sqlfilter.Same(a, b)
}

// equalIsIdentical is false of a DOUBLE, whose 0 equals its -0, and of what may hold one.
func equalIsIdentical(t types.Type) bool { return t.Kind != types.Double && !t.IsNested() }
