package upsert

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/property"
)

// File is the rows of one load.
type File struct {
	Name  string
	Files []*format.File
	// InOrder says that the rows are all of the file's, as they came, so a message can number them.
	InOrder bool
}

// Keyed reports whether a table has a primary key.
func Keyed(properties map[string]string) bool {
	return types.ParseNameList(properties[property.PrimaryKey]) != nil
}

// Replace makes a transaction delete the rows of its Base that have the keys of
// the files, which are in its Schema. It refuses a key that is null or comes twice.
// The transaction becomes exclusive, since another may be adding the same keys.
func Replace(ctx context.Context, tx *segment.Write, files ...File) error {
	old := manifest.RowSet{}
	err := eachClash(ctx, tx, files, func(load, ordinal uint64, _ func() string) error {
		old.Add(load, ordinal)
		return nil
	})
	tx.Delete = append(tx.Delete, old.List()...)
	return err
}

// Refuse is Replace for changed rows, which may take only the keys of rows that the transaction deletes.
func Refuse(ctx context.Context, tx *segment.Write, files ...File) error {
	going := manifest.RowSet{}
	for _, rows := range tx.Delete {
		going[rows.Load] = rows.Rows
	}
	return eachClash(ctx, tx, files, func(load, ordinal uint64, key func() string) error {
		if going[load] != nil && going[load].Contains(ordinal) {
			return nil
		}
		return fault.BadData.Errorf("another row already has the primary key %s; delete that row first", key())
	})
}

// eachClash visits the rows that stay in the table and have one of the files' keys.
func eachClash(ctx context.Context, tx *segment.Write, files []File, visit func(load, ordinal uint64, key func() string) error) error {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.rows() == 0 })
	if !Keyed(tx.Base.Properties()) || len(files) == 0 {
		return nil
	}
	columns, err := property.KeyColumns(tx.Base.Properties(), tx.Schema)
	if err != nil {
		return err
	}
	k := key(columns)
	tx.Exclusive = tx.Exclusive || !tx.Overwrite
	return arriving(ctx, k, files).eachShare(ctx, tx.Base.Budget(), func(s *share) error {
		if tx.Overwrite || tx.Base.Rows() == 0 {
			return nil
		}
		var encoded []byte
		read := slices.Concat(columns, types.Schema{types.LoadColumn, types.RowColumn})
		return readKeys(ctx, tx.Base, read, s, func(batch *vector.Batch) error {
			loads, ordinals := batch.Columns[len(k)].Ints, batch.Columns[len(k)+1].Ints
			for row := range batch.Rows {
				encoded = k.encode(encoded[:0], batch, row)
				if _, found := s.rows[string(encoded)]; !found || slices.Contains(tx.Remove, uint64(loads[row])) {
					continue
				}
				if err := visit(uint64(loads[row]), uint64(ordinals[row]), func() string { return k.describe(batch, row) }); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	})
}

// readKeys reads some columns of a table, only where it may have a key of the share if there is one.
func readKeys(ctx context.Context, table *segment.Snapshot, columns types.Schema, wanted *share, emit func(*vector.Batch) error) error {
	node := &plan.Scan{Relation: scan.Table(table)}
	q := &plan.Query{Root: node}
	for _, column := range columns {
		read := q.Slots.New(column)
		node.Read = append(node.Read, read)
		q.Outputs = append(q.Outputs, plan.Assignment{Column: q.Slots.New(column), Expr: read})
	}
	if wanted != nil {
		node.Filters = wanted.filters(node.Read)
	}
	return query.New(q, query.Options{Budget: table.Budget()}).Batches(ctx, emit)
}

func (f File) rows() (n int64) {
	for _, file := range f.Files {
		n += file.Rows()
	}
	return n
}

func arriving(ctx context.Context, k key, files []File) keyed {
	place := func(row int64) string {
		f := files
		for ; row >= f[0].rows(); f = f[1:] {
			row -= f[0].rows()
		}
		if !f[0].InOrder {
			return fmt.Sprintf("a row of %q", f[0].Name)
		}
		return fmt.Sprintf("data row %d of %q", row+1, f[0].Name)
	}
	var all []*format.File
	for _, f := range files {
		all = append(all, f.Files...)
	}
	return keyed{
		key: k,
		batches: func(emit func(*vector.Batch) error) error {
			return scan.Files(types.Schema(k), all...).Scan(ctx, types.Schema(k), emit)
		},
		missing: func(row int64, column string) error {
			return fault.BadData.Errorf("%s has no value for %q, which is in the primary key; give it one", place(row), column)
		},
		twice: func(first, second int64, batch *vector.Batch, row int) error {
			return fault.BadData.Errorf("%s repeats the primary key %s of %s; keep only one of them", place(second), k.describe(batch, row), place(first))
		},
	}
}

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

// key is the columns of a primary key. A batch that is given to it starts with them.
type key types.Schema

// encode appends bytes that are equal exactly when two rows' keys are.
func (k key) encode(dst []byte, batch *vector.Batch, row int) []byte {
	for _, v := range batch.Columns[:len(k)] {
		if v.Type.IsText() {
			dst = append(binary.AppendUvarint(dst, uint64(v.Spans[row].Len())), v.Bytes(row)...)
			continue
		}
		value := v.Value(row)
		if v.Type.Kind == types.Double && value.Int == types.NegativeZeroKey {
			value.Int = 0
		}
		dst = binary.AppendVarint(binary.AppendVarint(dst, value.Int), value.High)
	}
	return dst
}

// describe spells a row's key for a message.
func (k key) describe(batch *vector.Batch, row int) string {
	parts := make([]string, len(k))
	for i, column := range k {
		parts[i] = fmt.Sprintf("%s=%.80q", column.Name, types.Text(column.Type, batch.Columns[i].Value(row)))
	}
	return strings.Join(parts, ", ")
}
