package table

import (
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

func (s *Store) runDropTable(ctx context.Context, drop *syntax.DropTable) error {
	views, err := s.Views()
	if err != nil {
		return err
	}
	if _, saved := views.Find(drop.Name); saved {
		return fault.Invalid.Errorf("%q is a view; to remove it, use DROP VIEW", drop.Name)
	}
	if s.stored.Catalog.Materialized()[drop.Name] != nil {
		return fault.Invalid.Errorf("%q is a materialized view; to remove it, use DROP MATERIALIZED VIEW", drop.Name)
	}
	err = s.releaseTable(ctx, drop.Name, func(*Table) error { return s.stored.Catalog.Drop(ctx, drop.Name) })
	if drop.IfExists && errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func (s *Store) runUndropTable(ctx context.Context, undrop *syntax.UndropTable) error {
	return s.stored.UndropTable(ctx, undrop.Name)
}
