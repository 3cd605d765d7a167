package query

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/query/plan"
)

// ReadFiles passes some columns of data files that no table has yet to emit, in order.
func ReadFiles(ctx context.Context, files []*format.File, columns types.Schema, emit func(*vector.Batch) error) error {
	var slots plan.Slots
	read := make([]plan.Column, len(columns))
	for i, column := range columns {
		read[i] = slots.New(column)
	}
	table := index.NewTable(func(int) ([]*format.File, error) { return files, nil }, 1)
	p := pipeline{source: &source{columns: columns, index: table}, stages: []stage{{limit: noLimit}}, outputs: asExprs(read)}
	return p.batches(ctx, emit)
}
