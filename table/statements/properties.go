package statements

import (
	"context"
	"maps"

	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/property"
	"example.com/tablefs/table/upsert"
)

func runSetProperties(ctx context.Context, s *engine.Store, set *syntax.SetProperties) error {
	if err := property.CheckTable(set.Properties); err != nil {
		return err
	}
	return editProperties(ctx, s, set.Table, func(values map[string]string) { maps.Copy(values, set.Properties) })
}

func runUnsetProperties(ctx context.Context, s *engine.Store, unset *syntax.UnsetProperties) error {
	for _, name := range unset.Names {
		if _, err := property.Find(name); err != nil {
			return err
		}
	}
	return editProperties(ctx, s, unset.Table, func(values map[string]string) {
		for _, name := range unset.Names {
			delete(values, name)
		}
	})
}

func editProperties(ctx context.Context, s *engine.Store, name string, edit func(map[string]string)) error {
	t, err := s.Table(name)
	if err != nil {
		return err
	}
	return t.Change(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		values := map[string]string{}
		maps.Copy(values, now.Properties())
		if edit(values); maps.Equal(values, now.Properties()) {
			return nil, nil
		}
		if err := property.CheckColumns(values, now.Schema()); err != nil {
			return nil, err
		}
		tx := &segment.Alter{Base: now, Operation: "alter", Properties: values}
		if tx.Exclusive = upsert.Keyed(values) && values[property.PrimaryKey] != now.Properties()[property.PrimaryKey]; tx.Exclusive {
			return tx, upsert.CheckUnique(ctx, now, now.Schema(), values)
		}
		return tx, nil
	})
}
