package loader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// SortScope says which rows are sorted together.
type SortScope uint8

const (
	LocalSort  SortScope = iota // all those of a load
	NoSort                      // none
	BatchSort                   // as many as a worker holds in memory
	GlobalSort                  // in a load, the same as LocalSort
)

var sortScopes = []string{LocalSort: "local_sort", NoSort: "no_sort", BatchSort: "batch_sort", GlobalSort: "global_sort"}

// DefaultBuckets is the number of buckets if only their columns are named.
const DefaultBuckets = 16

// Order says how a load arranges its rows. The zero value keeps them as they come.
type Order struct {
	SortColumns   []string
	Scope         SortScope
	BucketColumns []string
	Buckets       int
}

// Set sets a property from its text. It reports false if there is no such property.
func (o *Order) Set(name, value string) (known bool, err error) {
	switch name {
	case "sort_columns":
		o.SortColumns, err = parseKeyNames(name, value)
	case "bucket_columns":
		o.BucketColumns, err = parseKeyNames(name, value)
	case "sort_scope":
		scope := slices.Index(sortScopes, strings.ToLower(value))
		if scope < 0 {
			return true, fault.Invalid.Errorf("%s cannot be %q; use no_sort, batch_sort, local_sort or global_sort", name, value)
		}
		o.Scope = SortScope(scope)
	case "bucket_number":
		if o.Buckets, err = strconv.Atoi(value); err != nil || o.Buckets < 1 || o.Buckets > limits.Buckets {
			return true, fault.Invalid.Errorf("%s cannot be %q; use a number from 1 to %d", name, value, limits.Buckets)
		}
	default:
		return false, nil
	}
	return true, err
}

func parseKeyNames(property, value string) ([]string, error) {
	names := types.ParseNameList(value)
	if len(names) > limits.KeyColumns {
		return nil, fault.Invalid.Errorf("%s names more than the limit of %d columns; keep the leading ones", property, limits.KeyColumns)
	}
	for i, name := range names {
		if names[:i].Has(name) {
			return nil, fault.Invalid.Errorf("%s names column %q twice", property, name)
		}
	}
	return names, nil
}

func (o *Order) sortColumns() []string {
	if o.Scope == NoSort {
		return nil
	}
	return o.SortColumns
}

func (o *Order) movesRows() bool { return len(o.sortColumns()) > 0 || len(o.BucketColumns) > 0 }

// Check refuses columns that a schema lacks or that have no order. An empty schema is not known yet, and passes.
func (o *Order) Check(schema types.Schema) error {
	if len(schema) == 0 {
		return nil
	}
	_, err := o.arrangement(schema)
	return err
}

func (o *Order) arrangement(schema types.Schema) (a format.Arrangement, err error) {
	if a.SortColumns, err = keyColumns("sort_columns", o.sortColumns(), schema); err != nil {
		return a, err
	}
	if a.Buckets.Columns, err = keyColumns("bucket_columns", o.BucketColumns, schema); len(a.Buckets.Columns) > 0 {
		a.Buckets.Count = cmp.Or(o.Buckets, DefaultBuckets)
	}
	return a, err
}

func keyColumns(property string, names []string, schema types.Schema) (keys []format.KeyColumn, err error) {
	for _, name := range names {
		i := slices.IndexFunc(schema, func(c types.Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return nil, fault.Invalid.Errorf("%s names %q, which is not among the %s; correct the property with ALTER TABLE", property, name, listColumns(schema))
		}
		if t := schema[i].Type; t.IsNested() {
			return nil, fault.Invalid.Errorf("%s names %q, whose type %v has no order; choose another column", property, name, t)
		}
		keys = append(keys, format.KeyColumn{ID: schema[i].ID, Type: schema[i].Type})
	}
	return keys, nil
}
