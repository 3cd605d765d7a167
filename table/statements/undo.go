package statements

import (
	"context"
	"fmt"

	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/undo"
)

func runUndoLoad(ctx context.Context, s *engine.Store, statement *syntax.UndoLoad) error {
	t, err := s.Table(statement.Table)
	if err != nil {
		return err
	}
	change, err := t.PrepareChange(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		return undo.Plan(ctx, t, now, statement.Load)
	})
	if err != nil {
		return fmt.Errorf("cannot undo load %d of %q: %w", statement.Load, statement.Table, err)
	}
	change.Commit()
	return nil
}
