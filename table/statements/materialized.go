package statements

import (
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
)

func runCreateMaterialized(ctx context.Context, s *engine.Store, create *syntax.CreateMaterialized) error {
	err := saved.CheckName(s, create.Name)
	if err == nil {
		err = s.Keeper.Create(ctx, create.Name, create.Query, create.Deferred)
	}
	if create.IfNotExists && errors.Is(err, fault.Exists) {
		return nil
	}
	return err
}

func runRefreshMaterialized(ctx context.Context, s *engine.Store, refresh *syntax.RefreshMaterialized) error {
	return s.Keeper.Refresh(ctx, refresh.Name)
}

func runDropMaterialized(ctx context.Context, s *engine.Store, drop *syntax.DropMaterialized) error {
	err := s.Stored.Catalog.DropMaterialized(ctx, drop.Name)
	if drop.IfExists && errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}
