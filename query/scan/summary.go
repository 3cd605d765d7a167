package scan

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/relation"
)

// Summarize gives the nulls and the exact bounds of each column. It reads a
// column's values only where the footers cannot tell. A nested column has no bounds.
func Summarize(ctx context.Context, r relation.Paged) ([]format.Stats, error) {
	schema, _ := r.Schema()
	summaries, hides := make([]format.Stats, len(schema)), r.MayHide()
	for i, column := range schema {
		stats, err := r.Index().Stats(column)
		if err == nil && (hides || stats.Loose && !column.Type.IsNested()) {
			stats = format.Stats{}
			err = r.Scan(ctx, types.Schema{column}, func(batch *vector.Batch) error {
				page := format.StatsOf(batch.Columns[0])
				stats.Merge(&page)
				return context.Cause(ctx)
			})
		}
		if err != nil {
			return nil, err
		}
		if column.Type.IsNested() {
			stats.Min, stats.Max = types.NullValue, types.NullValue
		}
		summaries[i] = stats
	}
	return summaries, nil
}
