package statements

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/query"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/property"
	"example.com/tablefs/table/saved"
)

// LoadInto appends files of the host to a table, all or none, and returns a
// record of each. It creates the table if that is missing.
func LoadInto(ctx context.Context, s *engine.Store, name string, paths []string, options engine.LoadOptions) ([]manifest.Load, error) {
	t, err := s.CreateTable(ctx, name)
	created := err == nil
	if errors.Is(err, fault.Exists) {
		t, err = s.Table(name)
	}
	if err != nil {
		return nil, err
	}
	loads, err := t.LoadFiles(ctx, paths, options)
	if err != nil && created {
		// Refused if another writer has put it to use.
		_ = RemoveEmptyTable(wait.AtMost(context.WithoutCancel(ctx), time.Second), s, name)
	}
	return loads, err
}

func runCreateTable(ctx context.Context, s *engine.Store, create *syntax.CreateTable) error {
	schema, err := declare(create.Columns, nil, 1)
	if err = errors.Join(engine.CheckName(create.Table), err, property.CheckTable(create.Properties), property.CheckColumns(create.Properties, schema)); err != nil {
		return err
	}
	if create.Query != nil {
		err = createTableAs(ctx, s, create, schema)
	} else {
		_, err = s.Stored.CreateTable(ctx, create.Table, schema, create.Properties)
	}
	if create.IfNotExists && errors.Is(err, fault.Exists) {
		return nil
	}
	return err
}

func createTableAs(ctx context.Context, s *engine.Store, create *syntax.CreateTable, schema types.Schema) error {
	q, err := s.QueryOf(ctx, create.Query)
	if err != nil {
		return err
	}
	defer q.Close()
	return createFrom(ctx, s, create.Table, schema, create.Properties, q.Plan, nil)
}

// createFrom makes a table that appears with the rows of a plan, or not at all.
// If the schema is empty, the plan gives one.
func createFrom(ctx context.Context, s *engine.Store, name string, schema types.Schema, properties map[string]string, rows *query.Plan, amend func(*segment.Write)) error {
	return s.Stored.BuildTable(ctx, name, schema, properties, func(stored *segment.Table) error {
		empty, err := stored.Snapshot()
		if err == nil {
			defer empty.Close()
			err = (&engine.Table{Store: s, Stored: stored}).WritePlan(ctx, engine.RowWrite{User: access.UserOf(ctx), Base: empty, Plan: rows, File: "(CREATE TABLE AS)", Amend: amend})
		}
		if err != nil {
			return fmt.Errorf("cannot create table %q: %w", name, err)
		}
		return nil
	})
}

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
