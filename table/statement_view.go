package table

import (
	"context"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
)

func (s *Store) runCreateView(ctx context.Context, create *syntax.CreateView) error {
	return s.editViews(ctx, func(now catalog.Views) ([]catalog.View, error) {
		switch _, exists := now.Find(create.Name); {
		case exists && create.IfNotExists:
			return nil, nil
		case exists && !create.Replace:
			return nil, fault.Exists.Errorf("the view %q already exists; to change it, use CREATE OR REPLACE VIEW", create.Name)
		}
		return s.saving(ctx, now, create.Name, create.Text+"\n")
	})
}

func (s *Store) runDropView(ctx context.Context, drop *syntax.DropView) error {
	return s.editViews(ctx, func(now catalog.Views) ([]catalog.View, error) {
		if _, exists := now.Find(drop.Name); !exists && drop.IfExists {
			return nil, nil
		}
		return s.dropping(ctx, now, drop.Name)
	})
}
