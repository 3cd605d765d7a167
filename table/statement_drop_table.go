package table

import (
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

func (s *Store) runDropTable(ctx context.Context, drop *syntax.DropTable) error {
	release, err := s.stored.AwaitDefinitionTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	views, err := s.Views()
	if err != nil {
		return err
	}
	if _, saved := views.Find(drop.Name); saved {
		return fault.Invalid.Errorf("%q is a view; to remove it, use DROP VIEW", drop.Name)
	}
	if s.stored.KnownMaterialized()[drop.Name] != nil {
		return fault.Invalid.Errorf("%q is a materialized view; to remove it, use DROP MATERIALIZED VIEW", drop.Name)
	}
	if _, err = s.Table(drop.Name); err == nil {
		err = s.requireNoViewOf(ctx, drop.Name)
	}
	if err == nil {
		err = s.stored.DropTable(drop.Name)
	}
	if drop.IfExists && errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func (s *Store) requireNoViewOf(ctx context.Context, table string) error {
	user, err := s.keeper.Reading(table)
	if err != nil {
		return err
	}
	if user != "" {
		return fault.Invalid.Errorf("the table %q is used by the materialized view %q; drop that first", table, user)
	}
	views, err := s.Views()
	if err != nil {
		return err
	}
	for _, view := range views.List() {
		// One that cannot be read anyway loses nothing.
		if used, err := s.usedBy(ctx, views, view); err == nil && used.snapshots[table] != nil {
			return fault.Invalid.Errorf("the table %q is used by the view %q; change or drop that first", table, view.Name)
		}
	}
	return context.Cause(ctx)
}

func (s *Store) runUndropTable(_ context.Context, undrop *syntax.UndropTable) error {
	return s.stored.UndropTable(undrop.Name)
}
