package table

import (
	"context"
	"fmt"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

func (s *Store) runInsert(ctx context.Context, insert *syntax.Insert) error {
	insert.Table = s.spelled(ctx, insert.Table)
	if err := s.retry(ctx, insert.Table, func(ctx context.Context) error { return s.tryInsert(ctx, insert) }); err != nil {
		return fmt.Errorf("cannot insert into %q: %w", insert.Table, err)
	}
	return nil
}

// spelled returns a table's name in the letter case that the table has. A name that fits none, or several, is left to fail later.
func (s *Store) spelled(ctx context.Context, name string) string {
	if _, err := s.Table(name); err != nil {
		c := s.newCatalog(ctx)
		defer c.Close()
		if respelled, err := bind.Respell(c, name, err); err == nil {
			return respelled
		}
	}
	return name
}

// writable returns the table that a statement changes.
func (c *queryCatalog) writable(name string) (*Table, error) {
	if _, isView, _ := c.View(name); isView {
		return nil, fault.Invalid.Errorf("it is a view; name a table")
	}
	return c.store.Table(name)
}

func (s *Store) tryInsert(ctx context.Context, insert *syntax.Insert) (err error) {
	c := s.newCatalog(ctx)
	defer c.Close()
	t, err := c.writable(insert.Table)
	if err != nil {
		return err
	}
	w := rowWrite{User: c.user, Columns: insert.Columns, File: "(INSERT)", Overwrite: insert.Overwrite}
	var source rowSource
	if insert.Rows() == nil {
		source, err = c.bind(insert.Query)
	}
	if err != nil {
		return err
	}
	if insert.Overwrite && c.snapshots[insert.Table] != nil {
		// The new rows are made of the old, so a load that came in between would be lost.
		w.Amend = func(tx *segment.Write) { tx.Exclusive = true }
	}
	if w.Base, err = c.snapshot(insert.Table); err != nil {
		return err
	}
	if insert.Rows() != nil && insert.Columns == nil && len(w.Base.Schema()) == 0 {
		return fault.Invalid.Errorf("it has no columns yet; name them after the table, or load a file first")
	}
	if rows := insert.Rows(); rows != nil {
		if source, err = evaluateValues(insert.Query.Text, rows, w.Base, insert.Columns); err != nil {
			return err
		}
	}
	return t.write(ctx, w, source)
}
