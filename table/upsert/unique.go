package upsert

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/property"
)

// CheckUnique refuses the primary key of some properties if the table's rows, read
// as the schema says, have a null in it or repeat it. The transaction must be exclusive.
func CheckUnique(ctx context.Context, table *segment.Snapshot, schema types.Schema, properties map[string]string) error {
	if !Keyed(properties) || table.Rows() == 0 {
		return nil
	}
	columns, err := property.KeyColumns(properties, schema)
	if err != nil {
		return err
	}
	return keyed{
		key:     key(columns),
		batches: func(emit func(*vector.Batch) error) error { return readKeys(ctx, table, columns, nil, emit) },
		missing: func(_ int64, column string) error {
			return fault.Invalid.Errorf("%q cannot be in the primary key, since a row has no value for it; update or delete such rows first", column)
		},
		twice: func(_, _ int64, batch *vector.Batch, row int) error {
			return fault.Invalid.Errorf("more than one row would have the primary key %s; update or delete the others first", key(columns).describe(batch, row))
		},
	}.eachShare(ctx, table.Budget(), func(*share) error { return nil })
}
