package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
)

// explainTree runs the query, and describes its operators and then each scan that ran.
func (e *execution) explainTree(ctx context.Context) ([]string, error) {
	e.scans.Trace = new(scan.Trace)
	stream, _ := e.result()
	var rows atomic.Int64
	err := e.consume(ctx, stream, func(_, _ int, batch *vector.Batch) error {
		rows.Add(int64(batch.Rows))
		return nil
	})
	if err != nil {
		return nil, err
	}
	scans, err := e.scans.Trace.Report()
	outputs := fault.OneLine("select " + plan.Spell(plan.AssignedExprs(e.query.Outputs), ", "))
	return slices.Concat([]string{outputs}, plan.Describe(e.query.Root, "  "), scans, []string{"", fmt.Sprintf("rows returned: %d", rows.Load())}), err
}

// Explain runs the query, or only its filters if those tell, and describes the plan and how much of each table it reads.
func (p *Plan) Explain(ctx context.Context) (string, error) {
	e, err := p.prepare()
	if err != nil {
		return "", err
	}
	explain := e.explainTree
	if direct := e.direct(); direct != nil {
		explain = direct.Explain
	}
	lines, err := explain(ctx)
	if err != nil {
		return "", err
	}
	var views []string
	for _, view := range e.views {
		views = append(views, fault.OneLine("uses materialized view "+view))
	}
	return strings.Join(append(views, lines...), "\n") + "\n", nil
}
