package property

import (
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
	var order loader.Order
	for name, value := range values {
		if _, err := order.Set(name, value); err != nil {
			return err
		}
	}
	return order.Check(schema)
}
