package match

import (
	"cmp"
	"slices"

	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// View is a definition with the rows that were stored for it.
type View struct {
	*Definition
	Name   string
	Stored relation.Relation
}

func (v View) scan(slots *plan.Slots) *plan.Scan {
	scan := &plan.Scan{Table: v.Name, Relation: v.Stored}
	for _, column := range v.schema {
		scan.Read = append(scan.Read, slots.New(column))
	}
	return scan
}

// Rewrite returns a query with the same result that reads views where they can
// answer, and their names. Of several it takes the one with the fewest rows.
func Rewrite(q *plan.Query, views []View) (*plan.Query, []string) {
	if mixesZones(q) {
		return q, nil
	}
	result, needed := projected(q)
	r := &rewriter{slots: &result.Slots, needed: needed, views: slices.Clone(views)}
	slices.SortStableFunc(r.views, func(a, b View) int {
		return cmp.Or(cmp.Compare(a.Stored.Rows(), b.Stored.Rows()), cmp.Compare(len(a.schema), len(b.schema)))
	})
	if result.Root = r.visit(result.Root); len(r.used) == 0 {
		return q, nil
	}
	return result, r.used
}

// mixesZones reports whether the tables' time zones differ. An expression does not
// show which zone it was bound in, so two that look the same might then not be.
func mixesZones(q *plan.Query) bool {
	zones := map[string]bool{}
	for _, scan := range plan.Scans(q.Root) {
		zones[scan.Relation.TimeZone()] = true
		for _, origin := range scan.Origins {
			zones[origin.Relation.TimeZone()] = true
		}
	}
	return len(zones) > 1
}

type rewriter struct {
	views  []View
	slots  *plan.Slots
	needed plan.Needs
	used   []string
}

// visit goes from the top down, so a view that does more of the work is met first.
func (r *rewriter) visit(node plan.Node) plan.Node {
	group, _ := node.(*plan.Aggregate)
	rows := flatten(node)
	groups := rows
	if group != nil {
		groups = flatten(group.Input)
	}
	for _, v := range r.views {
		var answer plan.Node
		if !v.grouped {
			answer = r.answer(v, rows, func(a *attempt) plan.Node { return a.rows(r.needed.Among(node.Columns())) })
		} else if group != nil {
			answer = r.answer(v, groups, func(a *attempt) plan.Node { return a.groups(group, r.needed) })
		}
		if answer != nil {
			return answer
		}
	}
	return r.needed.Descend(node, r.visit)
}

func (r *rewriter) answer(v View, b *block, build func(*attempt) plan.Node) (answer plan.Node) {
	if b.tooLarge || v.tooLarge {
		return nil
	}
	pairInputs(b.inputs, v.inputs, func(p pairing) bool {
		a := v.attempt(*r.slots, func(expr sqlfilter.Expr) (sqlfilter.Expr, bool) { return p.translate(b.computed.apply(expr)) })
		if !a.restrict(b.conditions) || a.losesIndex(b) {
			return false
		}
		if answer = build(a); answer == nil {
			return false
		}
		if *r.slots = a.slots; !slices.Contains(r.used, v.Name) {
			r.used = append(r.used, v.Name)
		}
		return true
	})
	return answer
}

// scanRows is so few rows that an index could not save a noticeable time on them.
const scanRows = 1 << 16

// losesIndex reports whether a lookup that one of the table's indexes serves would become a long scan of the view.
func (a *attempt) losesIndex(b *block) bool {
	scan, ok := b.inputs[0].(*plan.Scan)
	if !ok || len(b.inputs) > 1 || len(a.filters) == 0 || a.view.Stored.Rows() <= scanRows {
		return false
	}
	paged, ok := scan.Relation.(relation.Paged)
	return ok && slices.ContainsFunc(sqlfilter.Refs(b.conditions...), func(column plan.Column) bool { return paged.Indexed(column.Column.ID) })
}
