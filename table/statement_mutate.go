package table

import (
	"context"
	"fmt"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/mutate"
)

func (s *Store) runDelete(ctx context.Context, d *syntax.Delete) error {
	d.Table = s.spelled(ctx, d.Table)
	return s.mutate(ctx, "delete from", d.Table, func(ctx context.Context, t *Table, c *queryCatalog, base *segment.Snapshot) error {
		plan, err := c.bind(mutate.Deleting(d))
		if err != nil {
			return err
		}
		rows := mutate.Of(plan)
		if err := rows.Batches(ctx, func(*vector.Batch) error { return context.Cause(ctx) }); err != nil {
			return err
		}
		tx := segment.Write{Operation: "delete", Base: base, Delete: rows.Old(), Serial: true, Exclusive: mutate.Rereads(plan, base)}
		if len(tx.Delete) == 0 {
			return nil
		}
		return t.stored.Apply(ctx, tx)
	})
}

func (s *Store) runUpdate(ctx context.Context, u *syntax.Update) error {
	u.Table = s.spelled(ctx, u.Table)
	return s.mutate(ctx, "update", u.Table, func(ctx context.Context, t *Table, c *queryCatalog, base *segment.Snapshot) error {
		updating, err := mutate.Updating(u, base.Schema())
		if err != nil {
			return err
		}
		plan, err := c.bind(updating)
		if err != nil {
			return err
		}
		rows := mutate.Of(plan)
		return t.write(ctx, rowWrite{User: c.user, Base: base, File: "(UPDATE)", Updates: true, Amend: func(tx *segment.Write) {
			tx.Delete, tx.Serial, tx.Exclusive = rows.Old(), true, mutate.Rereads(plan, base)
		}}, rows)
	})
}

// mutate starts again on a new snapshot whenever another transaction has changed the rows that it chose.
func (s *Store) mutate(ctx context.Context, verb, name string, change func(context.Context, *Table, *queryCatalog, *segment.Snapshot) error) error {
	err := s.retry(ctx, name, func(ctx context.Context) error {
		c := s.newCatalog(ctx)
		defer c.Close()
		t, err := c.writable(name)
		if err != nil {
			return err
		}
		base, err := c.snapshot(name)
		if err != nil {
			return err
		}
		return change(ctx, t, c, base)
	})
	if err != nil {
		return fmt.Errorf("cannot %s %q: %w", verb, name, err)
	}
	return nil
}
