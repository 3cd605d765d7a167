package mutate

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query"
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
