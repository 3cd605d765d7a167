package statements

import (
	"context"
	"fmt"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/mutate"
)

func runDelete(ctx context.Context, s *engine.Store, d *syntax.Delete) error {
	d.Table = spelled(ctx, s, d.Table)
	return mutateRows(ctx, s, "delete from", d.Table, func(ctx context.Context, t *engine.Table, c *engine.Catalog, base *segment.Snapshot) error {
		plan, err := c.Bind(mutate.Deleting(d))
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
		return t.Stored.Apply(ctx, tx)
	})
}

func runUpdate(ctx context.Context, s *engine.Store, u *syntax.Update) error {
	u.Table = spelled(ctx, s, u.Table)
	return mutateRows(ctx, s, "update", u.Table, func(ctx context.Context, t *engine.Table, c *engine.Catalog, base *segment.Snapshot) error {
		updating, err := mutate.Updating(u, base.Schema())
		if err != nil {
			return err
		}
		plan, err := c.Bind(updating)
		if err != nil {
			return err
		}
		rows := mutate.Of(plan)
		return t.Write(ctx, engine.RowWrite{User: c.User, Base: base, File: "(UPDATE)", Updates: true, Amend: func(tx *segment.Write) {
			tx.Delete, tx.Serial, tx.Exclusive = rows.Old(), true, mutate.Rereads(plan, base)
		}}, rows)
	})
}

// mutateRows starts again on a new snapshot whenever another transaction has changed the rows that it chose.
func mutateRows(ctx context.Context, s *engine.Store, verb, name string, change func(context.Context, *engine.Table, *engine.Catalog, *segment.Snapshot) error) error {
	err := s.Retry(ctx, name, func(ctx context.Context) error {
		c := s.NewCatalog(ctx)
		defer c.Close()
		t, err := c.Writable(name)
		if err != nil {
			return err
		}
		base, err := c.Snapshot(name)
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
