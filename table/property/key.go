package property

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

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
