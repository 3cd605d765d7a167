package statements

import (
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
)

func runCreateView(ctx context.Context, s *engine.Store, create *syntax.CreateView) error {
	return saved.Edit(ctx, s, func(now catalog.Views) ([]catalog.View, error) {
		switch _, exists := now.Find(create.Name); {
		case exists && create.IfNotExists:
			return nil, nil
		case exists && !create.Replace:
			return nil, fault.Exists.Errorf("the view %q already exists; to change it, use CREATE OR REPLACE VIEW", create.Name)
		}
		return saved.PlanSave(ctx, s, now, create.Name, create.Text+"\n")
	})
}

func runDropView(ctx context.Context, s *engine.Store, drop *syntax.DropView) error {
	return saved.Edit(ctx, s, func(now catalog.Views) ([]catalog.View, error) {
		if _, exists := now.Find(drop.Name); !exists && drop.IfExists {
			return nil, nil
		}
		return saved.PlanDrop(ctx, s, now, drop.Name)
	})
}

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
