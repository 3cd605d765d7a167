package statements

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/fit"
	"example.com/tablefs/table/property"
	"example.com/tablefs/table/saved"
)

// Redefine prepares to give a table that has no rows the columns, properties and
// indexes of some statements, whatever table they name.
func Redefine(ctx context.Context, t *engine.Table, create *syntax.CreateTable, creates ...*syntax.CreateIndex) (engine.Change, error) {
	release, err := t.Store.Stored.LockDefinitions(ctx)
	if err != nil {
		return engine.Change{}, err
	}
	defer release()
	change, err := t.PrepareChange(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		if err := RequireNoRows(t, now); err != nil {
			return nil, err
		}
		schema, indexes, err := CheckDefinition(create, creates, now)
		if err != nil || slices.Equal(schema, now.Schema()) && slices.Equal(indexes, now.Indexes()) && maps.Equal(create.Properties, now.Properties()) {
			return nil, err
		}
		if err := saved.RequireViewsSurvive(ctx, t.Store, t.Name(), now, schema); err != nil {
			return nil, err
		}
		values := map[string]string{}
		maps.Copy(values, create.Properties)
		return &segment.Alter{Base: now, Operation: "define", Schema: schema, Properties: values, Indexes: indexes, Exclusive: true}, nil
	})
	if change.Prepared != nil {
		change.Prepared.Acknowledge()
	}
	return change, err
}

// RequireNoRows refuses a version of the table that can no longer be redefined.
func RequireNoRows(t *engine.Table, now *segment.Snapshot) error {
	if now.Rows() > 0 {
		return fault.Denied.Errorf("the table %q has rows, so its definition cannot be replaced; "+
			"to change a property, use ALTER TABLE %s SET TBLPROPERTIES", t.Name(), syntax.QuoteName(t.Name()))
	}
	return nil
}

// CheckDefinition returns the schema and the indexes that statements would give a table.
func CheckDefinition(create *syntax.CreateTable, creates []*syntax.CreateIndex, now *segment.Snapshot) (types.Schema, []manifest.Index, error) {
	schema, err := definedSchema(create, now)
	if err != nil {
		return nil, nil, err
	}
	if _, err := property.Expiry(create.Properties, schema, time.Now()); err != nil {
		return nil, nil, err
	}
	indexes, err := declareIndexes(creates, schema)
	return schema, indexes, err
}

// definedSchema returns the schema that a statement would give a table.
// Columns that are all as they were stay inferred, if they were.
func definedSchema(create *syntax.CreateTable, now *segment.Snapshot) (types.Schema, error) {
	if err := property.CheckTable(create.Properties); err != nil {
		return nil, err
	}
	if slices.EqualFunc(create.Columns, now.Schema(), func(a, b types.Column) bool {
		return a.Name == b.Name && a.Type == b.Type && a.NotNull == b.NotNull && a.HasDefault == b.HasDefault && a.Default == b.Default
	}) {
		return now.Schema(), nil
	}
	return declare(create.Columns, now.Schema(), now.NextColumnID())
}

// declare makes a schema of a statement's columns. One that keeps its name,
// type and default keeps its identity. The result is never nil.
func declare(columns, before types.Schema, nextID types.ColumnID) (types.Schema, error) {
	if err := fit.CheckColumnNames(columns); err != nil {
		return nil, err
	}
	schema := make(types.Schema, len(columns))
	for i, column := range columns {
		if column.Type.Kind == types.Null {
			return nil, fault.Invalid.Errorf("the column %q needs a type, such as STRING, in place of NULL", column.Name)
		}
		if err := settleDefault(&column); err != nil {
			return nil, err
		}
		if j := slices.IndexFunc(before, func(c types.Column) bool {
			return c.Name == column.Name && c.Type == column.Type && c.HasDefault == column.HasDefault && c.Default == column.Default
		}); j >= 0 {
			column.ID, column.Unit, column.Former = before[j].ID, before[j].Unit, before[j].Former
		} else {
			column.ID, nextID = nextID, nextID+1
		}
		column.Declared = true
		schema[i] = column
	}
	return schema, nil
}
