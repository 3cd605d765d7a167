package property

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
)

// CheckColumns refuses a column_meta_cache that names a column which a table
// lacks. A table with no columns yet may get any.
func CheckColumns(values map[string]string, schema types.Schema) error {
	for _, name := range index.CachedColumns(values) {
		if len(schema) > 0 && !slices.ContainsFunc(schema, func(c types.Column) bool { return strings.EqualFold(c.Name, name) }) {
			return fault.Invalid.Errorf("%s names %.80q, which is not a column of the table; see its columns.csv", index.ColumnsProperty, name)
		}
	}
	return nil
}
