package scan

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter/textorder"
)

// Files returns some data files that belong to no table as a relation of one segment.
func Files(schema types.Schema, all ...*format.File) relation.Paged {
	f := &files{schema: schema, index: index.NewTable(func(int) ([]*format.File, error) { return all, nil }, 1)}
	for _, file := range all {
		f.rows += file.Rows()
	}
	return f
}

type files struct {
	schema types.Schema
	index  *index.Table
	rows   int64
}

func (f *files) Schema() (shown, hidden types.Schema)             { return f.schema, nil }
func (f *files) TimeZone() string                                 { return "" }
func (f *files) Rows() int64                                      { return f.rows }
func (f *files) Identity() relation.Identity                      { return relation.Identity{} }
func (f *files) Index() *index.Table                              { return f.index }
func (f *files) Indexed(types.ColumnID) bool                      { return false }
func (f *files) Segment(int) relation.Segment                     { return relation.Segment{Rows: f.rows} }
func (f *files) MayHide() bool                                    { return false }
func (f *files) Hidden(index.File) (*index.Hidden, error)         { return nil, nil }
func (f *files) Sample(c types.Column) (*textorder.Sample, error) { return relation.NoSample(c) }

func (f *files) Scan(ctx context.Context, columns types.Schema, emit func(*vector.Batch) error) error {
	return whole(f, columns).Batches(ctx, emit)
}
