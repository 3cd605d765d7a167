package drop

import (
	"context"
	"maps"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/property"
	"example.com/tablefs/table/upsert"
)

// replaceKeys adds the deletion of the rows that have the inputs' primary keys. It looks
// for them in the table as it is now, so a retry need not convert the inputs again.
func (t *transaction) replaceKeys(ctx context.Context, change *segment.Write, now *segment.Snapshot) error {
	if !upsert.Keyed(t.base.Properties()) {
		return nil
	}
	if !change.Exclusive {
		if !readsAlike(t.base, now) {
			return manifest.ErrSchemaChanged
		}
		change.Base = now
	}
	var files []upsert.File
	for i, in := range t.inputs {
		if change.Loads[i].Status == manifest.Loaded {
			files = append(files, in.keyed(t.settings))
		}
	}
	err := upsert.Replace(ctx, change, files...)
	t.inputs[0].failed = err != nil && len(t.inputs) == 1
	return err
}

// repeatedKeys makes bad records of all the rows of a key that comes twice in a file, since none is surely the right one.
func (t *transaction) repeatedKeys(ctx context.Context, schema types.Schema, files []*format.File) (loader.BadKeys, error) {
	columns, _ := property.KeyColumns(t.base.Properties(), schema) // replaceKeys reports a missing one
	if len(columns) == 0 {
		return nil, nil
	}
	repeated, err := upsert.FindRepeated(ctx, t.base.Budget(), columns, files)
	if repeated == nil {
		return nil, err
	}
	return repeated, nil
}

func readsAlike(a, b *segment.Snapshot) bool {
	return slices.Equal(a.Schema(), b.Schema()) && maps.Equal(a.Properties(), b.Properties()) &&
		a.Settled() == b.Settled() && a.NextColumnID() == b.NextColumnID()
}

func (in *input) keyed(s settings) upsert.File {
	return upsert.File{Name: in.name, Files: in.files, InOrder: !s.movesRows() && in.result.BadRows == 0}
}

// requiringKey returns the table's schema with its primary key NOT NULL, so that
// the loader takes a row without a key for a bad record, and names its line.
func requiringKey(table *segment.Snapshot) types.Schema {
	key := types.ParseNameList(table.Properties()[property.PrimaryKey])
	if key == nil {
		return table.Schema()
	}
	schema := slices.Clone(table.Schema())
	for i, column := range schema {
		schema[i].NotNull = column.NotNull || key.Has(column.Name)
	}
	return schema
}

// asDeclared undoes requiringKey in the schema that a load gave.
func asDeclared(loaded types.Schema, table *segment.Snapshot) types.Schema {
	if !upsert.Keyed(table.Properties()) {
		return loaded
	}
	schema := slices.Clone(loaded)
	for i, column := range table.Schema() { // a load only adds columns, at the end
		schema[i].NotNull = column.NotNull
	}
	return schema
}
