package property

import (
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
)

// CheckColumns refuses a property that names a column which a table
// lacks. A table with no columns yet may get any.
func CheckColumns(values map[string]string, schema types.Schema) error {
	for _, property := range []string{index.ColumnsProperty, format.DictionaryProperty} {
		for _, name := range types.ParseNameList(values[property]) {
			if len(schema) > 0 && !types.NameList(schema.Names()).Has(name) {
				return fault.Invalid.Errorf("%s names %.80q, which is not a column of the table; see its columns.csv", property, name)
			}
		}
	}
	if _, err := KeyColumns(values, schema); err != nil && len(schema) > 0 {
		return err
	}
	if _, err := Expiry(values, schema, time.Now()); err != nil {
		return err
	}
	var order loader.Order
	for name, value := range values {
		if _, err := order.Set(name, value); err != nil {
			return err
		}
	}
	return order.Check(schema)
}

// PrimaryKey lists the columns by which arriving rows replace earlier ones.
const PrimaryKey = "primary_key"

// KeyColumns returns the columns of the primary key, if there is one.
func KeyColumns(values map[string]string, schema types.Schema) (key types.Schema, err error) {
	for _, name := range types.ParseNameList(values[PrimaryKey]) {
		i := slices.IndexFunc(schema, func(c types.Column) bool { return strings.EqualFold(c.Name, name) })
		switch {
		case i < 0:
			return nil, fault.Invalid.Errorf("%s names %.80q, which is not a column; the key needs all of its columns", PrimaryKey, name)
		case schema[i].Type.IsNested():
			return nil, fault.Invalid.Errorf("%s cannot hold %q, which is %s; choose plain columns", PrimaryKey, name, schema[i].Type)
		case slices.Contains(key.Names(), schema[i].Name):
			return nil, fault.Invalid.Errorf("%s names %q twice", PrimaryKey, name)
		}
		key = append(key, schema[i])
	}
	return key, nil
}

// columnLists are the properties whose values name columns.
var columnLists = []string{"sort_columns", "bucket_columns", "primary_key", format.DictionaryProperty, index.ColumnsProperty}

// Naming lists the properties that name a column.
func Naming(values map[string]string, column string) []string {
	return slices.DeleteFunc(slices.Clone(columnLists), func(property string) bool { return !types.ParseNameList(values[property]).Has(column) })
}

// RenameColumn returns the properties with a column's new name in place of its old one.
func RenameColumn(values map[string]string, column, newName string) (map[string]string, error) {
	renamed := maps.Clone(values)
	for _, property := range Naming(values, column) {
		if strings.Contains(newName, ",") {
			return nil, fault.Invalid.Errorf("%s names the column, and cannot list a name with a comma; choose another name", property)
		}
		names := types.ParseNameList(values[property])
		for i, name := range names {
			if strings.EqualFold(name, column) {
				names[i] = newName
			}
		}
		renamed[property] = strings.Join(names, ",")
	}
	return renamed, nil
}
