package property

import (
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
)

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
