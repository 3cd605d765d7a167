package engine

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/query"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/fit"
)

// RowWrite is a load whose rows come from a query.
type RowWrite struct {
	// Base is the version of the table that the write was decided on.
	Base *segment.Snapshot
	User uint32
	Plan *query.Plan
	// Schema, if set, replaces the table's. It must suit the rows that stay.
	Schema types.Schema
	// Columns names the table's column for each of the plan's; the others get their defaults. Nil means all, in order.
	Columns []string
	// File stands for a file's name in the table's history.
	File      string
	Overwrite bool
	// Updates says that the rows stand in for those that Amend deletes.
	Updates bool
	// Amend, if set, adds to the transaction before it is prepared.
	Amend func(*segment.Write)
}

// WritePlan stores a query's rows in one transaction. A value that its column cannot
// hold exactly fails it. It returns segment.ErrSchemaChanged and ErrConflict to the caller.
func (t *Table) WritePlan(ctx context.Context, w RowWrite) error { return t.Write(ctx, w, w.Plan) }

func (t *Table) Write(ctx context.Context, w RowWrite, source fit.Source) error {
	to, err := t.Destination(w.User, nil)
	if err != nil {
		return err
	}
	to.Overwrite = w.Overwrite
	f, err := fit.NewRows(w.Base, w.Schema, w.Columns, source.Schema())
	if err != nil {
		return err
	}
	return to.LoadRows(ctx, drop.Rows{Name: w.File, Base: w.Base, Schema: f.Schema, Batches: f.Batches(ctx, source), Updates: w.Updates, Amend: w.Amend})
}
