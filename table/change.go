package table

import (
	"context"

	"example.com/tablefs/segment"
)

// Change is a change to a table that is durable but not yet visible. The zero Change changes nothing.
type Change struct{ prepared *segment.Prepared }

// Commit makes the change visible.
func (c Change) Commit() {
	if c.prepared != nil {
		c.prepared.Commit()
	}
}

// Abort takes the change back.
func (c Change) Abort() error {
	if c.prepared == nil {
		return nil
	}
	return c.prepared.Abort()
}

// planner decides on a transaction for the table as it is now, or on nil if there is nothing to do.
type planner func(now *segment.Snapshot) (segment.Transaction, error)

// prepareChange plans again whenever another transaction has come first.
func (t *Table) prepareChange(ctx context.Context, plan planner) (change Change, err error) {
	err = t.stored.RetryWithPriority(ctx, func(ctx context.Context) (err error) {
		change.prepared, err = t.tryChange(ctx, plan)
		return err
	})
	return change, err
}

func (t *Table) tryChange(ctx context.Context, plan planner) (*segment.Prepared, error) {
	now, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer now.Close()
	tx, err := plan(now)
	if tx == nil || err != nil {
		return nil, err
	}
	return t.stored.Prepare(ctx, tx)
}

// retry is segment.Table.RetryWithPriority for a name, which may go to another table meanwhile.
func (s *Store) retry(ctx context.Context, name string, try func(context.Context) error) error {
	return segment.Retry{Priority: func() (*segment.Table, error) { return s.stored.Table(name) }}.Do(ctx, try)
}
