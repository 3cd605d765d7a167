package statements

import (
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
)

// RenameTable gives a table a name that no other has, unless a view reads it.
func RenameTable(ctx context.Context, s *engine.Store, name, newName string) error {
	if err := engine.CheckName(newName); err != nil {
		return err
	}
	return saved.ReleaseTable(ctx, s, name, func(*engine.Table) error { return s.Stored.Catalog.Rename(ctx, name, newName) })
}

// RemoveEmptyTable removes a table that has never had a row, holds no file and is read by no view.
func RemoveEmptyTable(ctx context.Context, s *engine.Store, name string) error {
	return saved.ReleaseTable(ctx, s, name, func(t *engine.Table) error {
		if len(s.Intake.Arriving(t.Stored)) > 0 {
			return fault.Busy.Errorf("cannot remove the table %q: a file is being written to it", name)
		}
		return s.Stored.DropEmptyTable(ctx, name)
	})
}

func runDropTable(ctx context.Context, s *engine.Store, drop *syntax.DropTable) error {
	views, err := s.Views()
	if err != nil {
		return err
	}
	if _, saved := views.Find(drop.Name); saved {
		return fault.Invalid.Errorf("%q is a view; to remove it, use DROP VIEW", drop.Name)
	}
	if s.Stored.Catalog.Materialized()[drop.Name] != nil {
		return fault.Invalid.Errorf("%q is a materialized view; to remove it, use DROP MATERIALIZED VIEW", drop.Name)
	}
	err = saved.ReleaseTable(ctx, s, drop.Name, func(*engine.Table) error { return s.Stored.Catalog.Drop(ctx, drop.Name) })
	if drop.IfExists && errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func runUndropTable(ctx context.Context, s *engine.Store, undrop *syntax.UndropTable) error {
	return s.Stored.UndropTable(ctx, undrop.Name)
}
