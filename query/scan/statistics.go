package scan

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// FromStatistics answers count, min and max of a whole table from its footers. It returns nil if they cannot tell.
func (sc *Scanner) FromStatistics(n *plan.Aggregate) exec.Stream {
	if len(n.Keys) > 0 || sc.Unpruned {
		return nil
	}
	var row exec.Row
	var p *Pipeline
	for _, call := range n.Calls {
		var arguments []sqlfilter.Expr
		if call.Argument != nil {
			arguments = append(arguments, call.Argument)
		}
		if p = sc.Pipeline(n.Input, arguments); p == nil || len(p.stages) > 1 || p.stages[0].windowed() || len(p.stages[0].filters) > 0 {
			return nil
		}
		value, known := p.statistic(call)
		if !known {
			return nil
		}
		row = append(row, value)
	}
	if p == nil {
		return nil
	}
	sc.Trace.fromStatistics(p.source)
	return exec.Rows(sc.Env, n.Columns(), func(context.Context) ([]exec.Row, error) { return []exec.Row{row}, nil })
}

func (p *Pipeline) statistic(call plan.Call) (value types.Value, known bool) {
	counts := call.Function == "count" && !call.Distinct
	if len(p.outputs) == 0 {
		return types.Value{Int: p.source.Rows()}, counts
	}
	ref, plain := p.outputs[0].(plan.Column)
	if !plain || ref.Column.Hidden() || ref.Column.Path != "" || ref.Type().IsNested() || !counts && call.Function != "min" && call.Function != "max" {
		return value, false
	}
	if p.source.MayHide() {
		return value, false
	}
	stats, err := p.source.index.Stats(ref.Column)
	switch {
	case err != nil: // The scan meets the same error, and reports it.
		return value, false
	case counts:
		return types.Value{Int: stats.Rows - stats.Nulls}, true
	case !stats.HasValues():
		return types.NullValue, true
	case call.Function == "min":
		return stats.Min, !stats.Loose
	}
	return stats.Max, !stats.Loose
}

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
