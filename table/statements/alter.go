package statements

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/fit"
	"example.com/tablefs/table/property"
	"example.com/tablefs/table/saved"
)

func runRenameTable(ctx context.Context, s *engine.Store, rename *syntax.RenameTable) error {
	return RenameTable(ctx, s, rename.Table, rename.NewName)
}

func runAddColumn(ctx context.Context, s *engine.Store, add *syntax.AddColumn) error {
	return alterColumns(ctx, s, add.Table, func(now *segment.Snapshot) (*segment.Alter, error) {
		if _, err := findColumn(now.Schema(), add.Column.Name); err == nil && add.IfNotExists {
			return nil, nil
		} else if err == nil {
			return nil, fault.Exists.Errorf("it already has a column %q", add.Column.Name)
		}
		declared, err := declare(types.Schema{add.Column}, nil, now.NextColumnID())
		if err != nil {
			return nil, err
		}
		column := declared[0]
		column.Amended = !now.Schema().Closed()
		needsNoRows := column.NotNull && !column.HasDefault
		if needsNoRows && now.Rows() > 0 {
			return nil, fault.Invalid.Errorf("its rows have no value for the NOT NULL column %q; give it a DEFAULT", column.Name)
		}
		return &segment.Alter{Base: now, Schema: append(releaseName(now.Schema(), column.Name), column), Exclusive: needsNoRows}, nil
	})
}

func runDropColumn(ctx context.Context, s *engine.Store, drop *syntax.DropColumn) error {
	return alterColumns(ctx, s, drop.Table, func(now *segment.Snapshot) (*segment.Alter, error) {
		at, err := findColumn(now.Schema(), drop.Column)
		switch {
		case err != nil && drop.IfExists:
			return nil, nil
		case err != nil:
			return nil, err
		case len(now.Schema()) == 1:
			return nil, fault.Invalid.Errorf("%q is its only column; drop the table instead", drop.Column)
		}
		column := now.Schema()[at]
		if naming := property.Naming(now.Properties(), column.Name); len(naming) > 0 {
			return nil, fault.Invalid.Errorf("the column %q is named by %s; change or unset that first", column.Name, strings.Join(naming, " and "))
		}
		for _, index := range now.Indexes() {
			if index.Column == column.ID {
				return nil, fault.Invalid.Errorf("the column %q has the index %q; drop that first", column.Name, index.Name)
			}
		}
		return &segment.Alter{Base: now, Schema: slices.Delete(slices.Clone(now.Schema()), at, at+1)}, nil
	})
}

func runRenameColumn(ctx context.Context, s *engine.Store, rename *syntax.RenameColumn) error {
	return alterColumns(ctx, s, rename.Table, func(now *segment.Snapshot) (*segment.Alter, error) {
		at, err := findColumn(now.Schema(), rename.Column)
		if err != nil || now.Schema()[at].Name == rename.NewName {
			return nil, err
		}
		schema := releaseName(now.Schema(), rename.NewName)
		properties, err := property.RenameColumn(now.Properties(), schema[at].Name, rename.NewName)
		schema[at].Rename(rename.NewName)
		return &segment.Alter{Base: now, Schema: schema, Properties: properties}, err
	})
}

// releaseName copies a schema, in which no column then answers to a name as its former one.
func releaseName(schema types.Schema, name string) types.Schema {
	schema = slices.Clone(schema)
	for i := range schema {
		schema[i].Forget(name)
	}
	return schema
}

// alterColumns commits the schema that plan decides on, if the table's properties and views still work with it.
func alterColumns(ctx context.Context, s *engine.Store, name string, plan func(now *segment.Snapshot) (*segment.Alter, error)) error {
	checked := func(now *segment.Snapshot) (segment.Transaction, error) {
		tx, err := plan(now)
		if tx == nil || err != nil {
			return nil, err
		}
		if tx.Operation = "alter"; tx.Properties == nil {
			tx.Properties = now.Properties()
		}
		if err := cmp.Or(fit.CheckColumnNames(tx.Schema), property.CheckColumns(tx.Properties, tx.Schema)); err != nil {
			return nil, err
		}
		return tx, saved.RequireViewsSurvive(ctx, s, name, now, tx.Schema)
	}
	return s.WithDefinitions(ctx, name, func(t *engine.Table) error {
		if err := t.Change(ctx, checked); err != nil {
			return fmt.Errorf("cannot alter table %q: %w", name, err)
		}
		return nil
	})
}

// settleDefault checks a default as it was written, and respells it as the column prints it.
func settleDefault(column *types.Column) error {
	if !column.HasDefault {
		return nil
	}
	if column.Type.IsNested() {
		return fault.Invalid.Errorf("the column %q is %s, and a nested column's default can only be NULL", column.Name, column.Type)
	}
	if _, written, _ := types.ParseTime(column.Default); column.Type.Kind == types.TimestampTZ && written != types.TimestampTZ {
		return fault.Invalid.Errorf("the default of the column %q needs a time with an offset, such as '2025-01-31 09:00:00+01:00'", column.Name)
	}
	value, err := column.DefaultValue()
	if err != nil {
		return fault.Invalid.Errorf("the default of the column %q: %w", column.Name, err)
	}
	kept := types.Text(column.Type, value)
	if !fit.SaysTheSame(column.Default, kept, types.Of(types.String), column.Type) {
		return fault.Invalid.Errorf("the column %q is %s and cannot hold the default %.80q exactly", column.Name, column.Type, column.Default)
	}
	column.Default = kept
	return nil
}

func findColumn(schema types.Schema, name string) (int, error) {
	at := slices.IndexFunc(schema, func(c types.Column) bool { return strings.EqualFold(c.Name, name) })
	if at < 0 {
		return 0, fault.Invalid.Errorf("it has no column %.80s; its schema.sql lists them", syntax.QuoteName(name))
	}
	return at, nil
}
