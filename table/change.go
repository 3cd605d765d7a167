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
func (t *Table) prepareChange(ctx context.Context, plan planner) (change Change, err error) {
	err = untilUncontested(ctx, t.itself, func(ctx context.Context) (err error) {
		change.prepared, err = t.tryChange(ctx, plan)
		return err
	})
	return change, err
}

// untilUncontested starts a change again whenever another transaction has changed what it
// relied on. If that keeps happening, the other changes to its target are made to wait.
func untilUncontested(ctx context.Context, target func() (*Table, error), try func(context.Context) error) error {
	var contest segment.Contest
	defer contest.End()
	for ctx.Err() == nil {
		attempt := ctx
		if t, err := target(); err == nil { // try has a better message for a missing table
			if attempt, err = contest.Attempt(ctx, t.stored); err != nil {
				return err
			}
		}
		if err := try(attempt); !errors.Is(err, segment.ErrSchemaChanged) && !errors.Is(err, segment.ErrConflict) {
			return err
		}
	}
	return context.Cause(ctx)
}

func (t *Table) itself() (*Table, error) { return t, nil }

func (s *Store) finder(name string) func() (*Table, error) {
	return func() (*Table, error) { return s.Table(name) }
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
