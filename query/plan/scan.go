package plan

import (
	"fmt"

	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// Scan reads a relation, in its order.
type Scan struct {
	Table    string
	Relation relation.Relation
	Read     []Column         // each holds the relation's column, or a hidden one, by id
	Filters  []sqlfilter.Expr // may also use columns of the relation that are not in Read
	Origins  []*Scan          // if it reads a materialized view by name, the scans of the view's query
}

func (n *Scan) Columns() []Column       { return n.Read }
func (n *Scan) Inputs() []Node          { return nil }
func (n *Scan) Exprs() []sqlfilter.Expr { return n.Filters }
func (n *Scan) With([]Node) Node        { return n }

func (n *Scan) String() string {
	return fmt.Sprintf("scan %s, version %d", n.Table, n.Relation.Identity().Version) + clause(", filter ", Spell(n.Filters, " AND "))
}

func (n *Scan) Narrow(needed Needs) Node {
	scan := *n
	scan.Read = needed.Among(n.Read)
	return &scan
}
