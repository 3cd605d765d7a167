package statements

import (
	"context"
	"fmt"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/fit"
)

func runInsert(ctx context.Context, s *engine.Store, insert *syntax.Insert) error {
	insert.Table = spelled(ctx, s, insert.Table)
	if err := s.Retry(ctx, insert.Table, func(ctx context.Context) error { return tryInsert(ctx, s, insert) }); err != nil {
		return fmt.Errorf("cannot insert into %q: %w", insert.Table, err)
	}
	return nil
}

// spelled returns a table's name in the letter case that the table has. A name that fits none, or several, is left to fail later.
func spelled(ctx context.Context, s *engine.Store, name string) string {
	if _, err := s.Table(name); err != nil {
		c := s.NewCatalog(ctx)
		defer c.Close()
		if respelled, err := bind.Respell(c, name, err); err == nil {
			return respelled
		}
	}
	return name
}

func tryInsert(ctx context.Context, s *engine.Store, insert *syntax.Insert) (err error) {
	c := s.NewCatalog(ctx)
	defer c.Close()
	t, err := c.Writable(insert.Table)
	if err != nil {
		return err
	}
	w := engine.RowWrite{User: c.User, Columns: insert.Columns, File: "(INSERT)", Overwrite: insert.Overwrite}
	var source fit.Source
	if insert.Rows() == nil {
		source, err = c.Bind(insert.Query)
	}
	if err != nil {
		return err
	}
	if insert.Overwrite && c.Snapshots[insert.Table] != nil {
		// The new rows are made of the old, so a load that came in between would be lost.
		w.Amend = func(tx *segment.Write) { tx.Exclusive = true }
	}
	if w.Base, err = c.Snapshot(insert.Table); err != nil {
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
	return t.Write(ctx, w, source)
}
