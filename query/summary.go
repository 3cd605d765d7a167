package query

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
)

// Summarize gives the nulls and the exact bounds of each column of a table. It
// reads a column's values only where the footers cannot tell. A nested column has no bounds.
func Summarize(ctx context.Context, snapshot *segment.Snapshot) ([]format.Stats, error) {
	whole := Scan("", snapshot)
	summaries := make([]format.Stats, len(whole.source.schema))
	for i, column := range whole.source.schema {
		stats, err := whole.source.index.Stats(column)
		if column.Type.IsNested() {
			stats.Min, stats.Max = types.NullValue, types.NullValue
		} else if err == nil && stats.Loose {
			one := *whole
			one.scope, stats = whole.scope[i:i+1], format.Stats{}
			err = one.Batches(ctx, func(batch *vector.Batch) error {
				page := format.StatsOf(batch.Columns[0])
				stats.Merge(&page)
				return context.Cause(ctx)
			})
		}
		if err != nil {
			return nil, err
		}
		summaries[i] = stats
	}
	return summaries, nil
}
