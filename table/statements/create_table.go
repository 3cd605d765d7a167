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
