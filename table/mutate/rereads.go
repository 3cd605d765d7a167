package mutate

import (
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/segment"
)

// Rereads reports whether a subquery reads the table that is being changed. The
// statement then rests on rows that it leaves alone, so any commit in between
// voids it. Otherwise only one that removes or changes rows does, and loads go on meanwhile.
func Rereads(p *query.Plan, table *segment.Snapshot) bool { return scans(p.Query().Root, table) > 1 }

func scans(node plan.Node, table *segment.Snapshot) (n int) {
	if scan, ok := node.(*plan.Scan); ok && scan.Snapshot == table {
		return 1
	}
	for _, input := range node.Inputs() {
		n += scans(input, table)
	}
	return n
}
