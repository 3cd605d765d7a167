package listing

import (
	"cmp"
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/relation"
)

var _ relation.Relation = (*Listing)(nil)

// Schema implements relation.Relation. A listing is read afresh wherever a query names it.
func (l *Listing) Schema() (shown, hidden types.Schema) {
	for i, column := range l.Columns {
		shown = append(shown, types.Column{ID: types.ColumnID(i + 1), Name: column.Name, Type: column.Type, Declared: true})
	}
	return shown, nil
}

func (l *Listing) TimeZone() string            { return "" }
func (l *Listing) Rows() int64                 { return format.PageRows }
func (l *Listing) Identity() relation.Identity { return relation.Identity{} }

func (l *Listing) Scan(ctx context.Context, columns types.Schema, emit func(*vector.Batch) error) error {
	var batch vector.Batch
	for _, column := range columns {
		batch.Columns = append(batch.Columns, vector.Of(column.Type))
	}
	flush := func() error {
		err := emit(&batch)
		for _, v := range batch.Columns {
			v.Reset(v.Type, 0)
		}
		batch.Rows = 0
		return cmp.Or(err, context.Cause(ctx))
	}
	wanted := func(name string) bool {
		return slices.ContainsFunc(columns, func(c types.Column) bool { return l.Columns[c.ID-1].Name == name })
	}
	err := l.Each(ctx, wanted, func(row ...Cell) error {
		for i, column := range columns {
			batch.Columns[i].Append(row[column.ID-1].value)
		}
		if batch.Rows++; batch.Rows < format.PageRows {
			return nil
		}
		return flush()
	})
	if err != nil || batch.Rows == 0 {
		return err
	}
	return flush()
}
