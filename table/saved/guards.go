package saved

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
)

// ReleaseTable runs a change that takes a table's name away, unless a view reads that table.
func ReleaseTable(ctx context.Context, s *engine.Store, name string, change func(*engine.Table) error) error {
	return s.WithDefinitions(ctx, name, func(t *engine.Table) error {
		if err := requireNoViewOf(ctx, s, name); err != nil {
			return err
		}
		return change(t)
	})
}

func requireNoViewOf(ctx context.Context, s *engine.Store, table string) error {
	user, err := s.Keeper.Reading(table)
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
		if used, err := usedBy(ctx, s, views, view); err == nil && used.Snapshots[table] != nil {
			return fault.Invalid.Errorf("the table %q is used by the view %q; change or drop that first", table, view.Name)
		}
	}
	return context.Cause(ctx)
}

// RequireViewsSurvive refuses a schema with which a view that can be read now could not be.
func RequireViewsSurvive(ctx context.Context, s *engine.Store, table string, now *segment.Snapshot, schema types.Schema) error {
	views, err := allViews(s)
	if err != nil {
		return err
	}
	for _, view := range views {
		if err := bindWith(ctx, s, view.Text, table, now, schema); err != nil && bindWith(ctx, s, view.Text, table, now, now.Schema()) == nil {
			return fault.Invalid.Errorf("the view %q would stop working (%s); change or drop it first", view.Name, err.Error())
		}
	}
	return context.Cause(ctx)
}

// allViews lists the saved views, and the materialized ones that can be read.
func allViews(s *engine.Store) ([]catalog.View, error) {
	saved, err := s.Views()
	if err != nil {
		return nil, err
	}
	views := slices.Clone(saved.List())
	names, err := s.MaterializedViews()
	for _, name := range names {
		if view, err := s.MaterializedView(name); err == nil {
			views = append(views, catalog.View{Name: name, Text: view.SQL})
		}
	}
	return views, err
}

// bindWith binds a query as if a table had some schema.
func bindWith(ctx context.Context, s *engine.Store, text, table string, now *segment.Snapshot, schema types.Schema) error {
	parsed, err := syntax.ParseQuery(text)
	if err != nil {
		return err
	}
	outline, err := scan.Outline(now.Fingerprint())
	if err != nil {
		return err
	}
	c := s.NewCatalog(ctx)
	defer c.Close()
	outline.Shown, c.Outlines = schema, map[string]*relation.Empty{table: outline}
	_, err = c.Bind(parsed)
	return err
}
