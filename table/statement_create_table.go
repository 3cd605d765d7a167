package table

import (
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/property"
)

func (s *Store) runCreateTable(_ context.Context, create *syntax.CreateTable) error {
	schema, err := declare(create.Columns, nil, 1)
	if err = errors.Join(checkName(create.Table), err, property.CheckTable(create.Properties), property.CheckColumns(create.Properties, schema)); err != nil {
		return err
	}
	_, err = s.stored.CreateTable(create.Table, schema, create.Properties)
	if create.IfNotExists && errors.Is(err, fault.Exists) {
		return nil
	}
	return err
}
