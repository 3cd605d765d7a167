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
// hold exactly fails it. It returns manifest.ErrSchemaChanged and ErrConflict to the caller.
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

// Change is a change to a table that is durable but not yet visible. The zero Change changes nothing.
type Change struct{ Prepared *segment.Prepared }

// Commit makes the change visible.
func (c Change) Commit() {
	if c.Prepared != nil {
		c.Prepared.Commit()
	}
}

// Abort takes the change back.
func (c Change) Abort() error {
	if c.Prepared == nil {
		return nil
	}
	return c.Prepared.Abort()
}

// Planner decides on a transaction for the table as it is now, or on nil if there is nothing to do.
type Planner func(now *segment.Snapshot) (segment.Transaction, error)

// PrepareChange plans again whenever another transaction has come first.
func (t *Table) PrepareChange(ctx context.Context, plan Planner) (change Change, err error) {
	err = t.Stored.RetryWithPriority(ctx, func(ctx context.Context) (err error) {
		change.Prepared, err = t.tryChange(ctx, plan)
		return err
	})
	return change, err
}

// Change is PrepareChange that commits.
func (t *Table) Change(ctx context.Context, plan Planner) error {
	change, err := t.PrepareChange(ctx, plan)
	change.Commit()
	return err
}

func (t *Table) tryChange(ctx context.Context, plan Planner) (*segment.Prepared, error) {
	now, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer now.Close()
	tx, err := plan(now)
	if tx == nil || err != nil {
		return nil, err
	}
	return t.Stored.Prepare(ctx, tx)
}
