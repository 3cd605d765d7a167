package query

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/segment"
)

// Summarize gives the nulls and the exact bounds of each column of a table. It
// reads a column's values only where the footers cannot tell. A nested column has no bounds.
func Summarize(ctx context.Context, snapshot *segment.Snapshot) ([]format.Stats, error) {
	summaries := make([]format.Stats, len(snapshot.Schema()))
	hides := mayHide(snapshot)
	for i, column := range snapshot.Schema() {
		stats, err := snapshot.Index().Stats(column)
		if err == nil && (hides || stats.Loose && !column.Type.IsNested()) {
			read := []plan.Column{{Column: column}}
			stats = format.Stats{}
			err = new(execution).pipeline(&plan.Scan{Snapshot: snapshot, Read: read}, asExprs(read)).batches(ctx, func(batch *vector.Batch) error {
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
