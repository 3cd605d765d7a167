package table

import (
	"context"
	"errors"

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
type planner func(now *segment.Snapshot) (*segment.Transaction, error)

// prepareChange plans again whenever another transaction has come first.
func (t *Table) prepareChange(ctx context.Context, plan planner) (Change, error) {
	for ctx.Err() == nil {
		prepared, err := t.tryChange(ctx, plan)
		if !errors.Is(err, segment.ErrSchemaChanged) && !errors.Is(err, segment.ErrConflict) {
			return Change{prepared}, err
		}
	}
	return Change{}, context.Cause(ctx)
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
	tx.Base = now
	return t.stored.Prepare(ctx, *tx)
}
