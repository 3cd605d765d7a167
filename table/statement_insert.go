package table

import (
	"context"
	"errors"
	"fmt"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

// runInsert starts again whenever another transaction has changed what it relied on.
func (s *Store) runInsert(ctx context.Context, insert *syntax.Insert) error {
	for ctx.Err() == nil {
		switch err := s.tryInsert(ctx, insert); {
		case err == nil:
			return nil
		case !errors.Is(err, segment.ErrSchemaChanged) && !errors.Is(err, segment.ErrConflict):
			return fmt.Errorf("cannot insert into %q: %w", insert.Table, err)
		}
	}
	return context.Cause(ctx)
}

func (s *Store) tryInsert(ctx context.Context, insert *syntax.Insert) (err error) {
	c := s.NewCatalog(ctx)
	defer c.Close()
	if _, isView, _ := c.View(insert.Table); isView {
		return fault.Invalid.Errorf("it is a view; name a table")
	}
	t, err := s.Table(insert.Table)
	if err != nil {
		return err
	}
	w := Write{Columns: insert.Columns, File: "(INSERT)", Overwrite: insert.Overwrite}
	var source rowSource
	if insert.Rows() == nil {
		source, err = c.bind(insert.Query)
	}
	if err != nil {
		return err
	}
	if insert.Overwrite && c.snapshots[insert.Table] != nil {
		// The new rows are made of the old, so a load that came in between would be lost.
		w.Amend = func(tx *segment.Transaction) { tx.Exclusive = true }
	}
	if w.Base, err = c.Table(insert.Table); err != nil {
		return err
	}
	if insert.Rows() != nil && insert.Columns == nil && len(w.Base.Schema()) == 0 {
		return fault.Invalid.Errorf("it has no columns yet; name them after the table, or load a file first")
	}
	if rows := insert.Rows(); rows != nil {
		if source, err = evaluateValues(insert.Query.Text, rows, w.Base); err != nil {
			return err
		}
	}
	return t.write(ctx, w, source)
}
