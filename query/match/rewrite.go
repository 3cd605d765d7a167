package match

import (
	"cmp"
	"slices"

	"example.com/tablefs/query/plan"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter"
)

// View is a definition with the rows that were stored for it.
type View struct {
	*Definition
	Name string
	Rows *segment.Snapshot
}

func (v View) scan(slots *plan.Slots) *plan.Scan {
	scan := &plan.Scan{Table: v.Name, Snapshot: v.Rows}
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
		return cmp.Or(cmp.Compare(a.Rows.Rows(), b.Rows.Rows()), cmp.Compare(len(a.schema), len(b.schema)))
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
	for _, scan := range Scans(q.Root) {
		zones[scan.Snapshot.Properties()["time_zone"]] = true
		for _, origin := range scan.Origins {
			zones[origin.Snapshot.Properties()["time_zone"]] = true
		}
	}
	return len(zones) > 1
}

type rewriter struct {
	views  []View
	slots  *plan.Slots
	needed needs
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
			answer = r.answer(v, rows, func(a *attempt) plan.Node { return a.rows(r.needed.among(node.Columns())) })
		} else if group != nil {
			answer = r.answer(v, groups, func(a *attempt) plan.Node { return a.groups(group, r.needed) })
		}
		if answer != nil {
			return answer
		}
	}
	return r.needed.descend(node, r.visit)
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
	if !ok || len(b.inputs) > 1 || len(a.filters) == 0 || a.view.Rows.Rows() <= scanRows {
		return false
	}
	return slices.ContainsFunc(sqlfilter.Refs(b.conditions...), func(column plan.Column) bool {
		return slices.ContainsFunc(scan.Snapshot.Indexes(), func(index segment.Index) bool { return index.Column == column.Column.ID })
	})
}
