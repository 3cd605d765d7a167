package mutate

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

// Rows runs a query from Deleting or Updating. It gives the new rows, and notes the old.
type Rows struct {
	plan *query.Plan
	old  manifest.RowSet
}

// Of returns the rows of a plan.
func Of(plan *query.Plan) *Rows { return &Rows{plan: plan, old: manifest.RowSet{}} }

// Schema lists the columns of the new rows.
func (r *Rows) Schema() types.Schema { return r.plan.Schema()[identityColumns:] }

// Batches passes the new rows to emit.
func (r *Rows) Batches(ctx context.Context, emit func(*vector.Batch) error) error {
	return r.plan.Batches(ctx, func(batch *vector.Batch) error {
		r.old.AddAll(batch.Columns[0].Ints, batch.Columns[1].Ints)
		return emit(&vector.Batch{Rows: batch.Rows, Columns: batch.Columns[identityColumns:]})
	})
}

// Old is the rows that Batches has read, which the transaction deletes.
func (r *Rows) Old() []manifest.LoadRows { return r.old.List() }

// Rereads reports whether a subquery reads the table that is being changed. The
// statement then rests on rows that it leaves alone, so any commit in between
// voids it. Otherwise only one that removes or changes rows does, and loads go on meanwhile.
func Rereads(p *query.Plan, table *segment.Snapshot) bool {
	others := func(s *plan.Scan) bool { return s.Relation != scan.Table(table) }
	return len(slices.DeleteFunc(plan.Scans(p.Query().Root), others)) > 1
}
