package mutate

import (
	"slices"

	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
)

// Rereads reports whether a subquery reads the table that is being changed. The
// statement then rests on rows that it leaves alone, so any commit in between
// voids it. Otherwise only one that removes or changes rows does, and loads go on meanwhile.
func Rereads(p *query.Plan, table *segment.Snapshot) bool {
	others := func(s *plan.Scan) bool { return s.Relation != scan.Table(table) }
	return len(slices.DeleteFunc(plan.Scans(p.Query().Root), others)) > 1
}
