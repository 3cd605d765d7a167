package engine

import (
	"context"

	"example.com/tablefs/segment"
)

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

// WithDefinitions runs do on a table while no other table or view can change its columns or its name.
func (s *Store) WithDefinitions(ctx context.Context, name string, do func(*Table) error) error {
	release, err := s.Stored.LockDefinitions(ctx)
	if err != nil {
		return err
	}
	defer release()
	t, err := s.Table(name)
	if err != nil {
		return err
	}
	return do(t)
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
