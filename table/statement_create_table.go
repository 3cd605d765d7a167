package table

import (
	"context"
	"errors"
	"fmt"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/property"
)

func (s *Store) runCreateTable(ctx context.Context, create *syntax.CreateTable) error {
	schema, err := declare(create.Columns, nil, 1)
	if err = errors.Join(checkName(create.Table), err, property.CheckTable(create.Properties), property.CheckColumns(create.Properties, schema)); err != nil {
		return err
	}
	if create.Query != nil {
		err = s.createTableAs(ctx, create, schema)
	} else {
		_, err = s.stored.CreateTable(ctx, create.Table, schema, create.Properties)
	}
	if create.IfNotExists && errors.Is(err, fault.Exists) {
		return nil
	}
	return err
}

func (s *Store) createTableAs(ctx context.Context, create *syntax.CreateTable, schema types.Schema) error {
	q, err := s.query(ctx, create.Query)
	if err != nil {
		return err
	}
	defer q.Close()
	return s.createFrom(ctx, create.Table, schema, create.Properties, q.Plan, nil)
}

// createFrom makes a table that appears with the rows of a plan, or not at all.
// If the schema is empty, the plan gives one.
func (s *Store) createFrom(ctx context.Context, name string, schema types.Schema, properties map[string]string, rows *query.Plan, amend func(*segment.Write)) error {
	return s.stored.BuildTable(ctx, name, schema, properties, func(stored *segment.Table) error {
		empty, err := stored.Snapshot()
		if err == nil {
			defer empty.Close()
			err = (&Table{store: s, stored: stored}).writePlan(ctx, rowWrite{User: access.UserOf(ctx), Base: empty, Plan: rows, File: "(CREATE TABLE AS)", Amend: amend})
		}
		if err != nil {
			return fmt.Errorf("cannot create table %q: %w", name, err)
		}
		return nil
	})
}
