package query

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/aggregate"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/join"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/sqlfilter"
)

// execution is one run of an optimised query.
type execution struct {
	query   *plan.Query
	views   []string // the materialized views that it reads
	env     *exec.Env
	budget  *memory.Budget
	scans   scan.Scanner
	job     *job.Job
	outputs []plan.Assignment // in slots of their own
}

func newExecution(p *Plan, j *job.Job, q *plan.Query, views []string) *execution {
	slots, outputs := q.Slots, make([]plan.Assignment, len(q.Outputs))
	for i, output := range q.Outputs {
		column := types.Column{ID: types.ColumnID(i + 1), Type: output.Expr.Type()}
		outputs[i] = plan.Assignment{Column: slots.New(column), Expr: output.Expr}
	}
	budget := j.Budget(p.options.Budget)
	env := &exec.Env{Slots: int(slots), Memory: budget.Queries, Scratch: j.CreateScratch}
	return &execution{query: q, views: views, env: env, budget: budget, scans: scan.Scanner{Env: env, Unpruned: p.unpruned}, job: j, outputs: outputs}
}

// direct returns the whole query as a pipeline, or nil.
func (e *execution) direct() *scan.Pipeline {
	return e.scans.Pipeline(e.query.Root, plan.AssignedExprs(e.query.Outputs))
}

// smallResult is how many bytes of a finished result always stay in memory. They are not
// reserved, because whoever reads them may wait for the whole budget.
const smallResult = 1 << 20

func (e *execution) batches(ctx context.Context, emit func(*vector.Batch) error) error {
	apart, columns := *e.env, plan.Assigned(e.outputs)
	apart.Memory = memory.NewShare(2 * smallResult)
	rows := exec.NewBuffer(&apart, columns)
	defer func() { rows.Close() }()
	if err := e.consume(ctx, func(*work.Seat) exec.Sink {
		rows.Close()
		rows = exec.NewBuffer(&apart, columns)
		return exec.Sink{Take: rows.Append}
	}); err != nil {
		return err
	}
	return rows.Each(ctx, func(batch *vector.Batch) error {
		return emit(&vector.Batch{Rows: batch.Rows, Columns: batch.Columns[e.query.Slots:]})
	})
}

// consume runs the whole query, once there is memory for another, into the sink that start
// returns. It calls that again if the query has to start again. The sink must not wait for other queries.
func (e *execution) consume(ctx context.Context, start func(*work.Seat) exec.Sink) error {
	const columnBytes = 48 << 10
	if err := limits.CheckWidth("a report", max(widest(e.query.Root), len(e.outputs)), columnBytes); err != nil {
		return err
	}
	return e.budget.Reports.Pass(ctx, func(ctx context.Context, seat *work.Seat) error {
		sink := start(seat)
		stream := exec.Project(e.outputs, e.stream(e.query.Root, nil))
		defer stream.Close()
		return sink.Drain(ctx, stream)
	})
}

func widest(node plan.Node) int {
	most := len(node.Columns())
	for _, input := range node.Inputs() {
		most = max(most, widest(input))
	}
	return most
}

// stream returns a node's rows. It may leave out those that fail a hint: a
// condition that a join above has learned from its other side.
func (e *execution) stream(node plan.Node, hints []sqlfilter.Expr) exec.Stream {
	var below []sqlfilter.Expr
	switch n := node.(type) {
	case *plan.Scan:
		hinted := *n
		hinted.Filters = slices.Concat(n.Filters, hintsThrough(hints, n.Read, nil))
		return e.scans.Stream(&hinted)
	case *plan.Join:
		return e.join(n, hints)
	case *plan.Aggregate:
		if stream := e.scans.FromStatistics(n); stream != nil {
			return stream
		}
		return aggregate.New(e.env, n, e.stream(n.Input, hintsThrough(hints, nil, n.Keys)))
	case *plan.Sort:
		if exec.Ranks(n.Order()) {
			return e.top(n)
		}
	case *plan.Filter:
		below = hints
	case *plan.Project:
		below = hintsThrough(hints, n.Keep, n.Compute)
	}
	var inputs []exec.Stream
	for _, input := range node.Inputs() {
		inputs = append(inputs, e.stream(input, below))
	}
	return node.(plan.Operator).Stream(e.env, inputs)
}

func (e *execution) top(n *plan.Sort) exec.Stream {
	ranked := e.scans.Top(n)
	if ranked == nil {
		ranked = exec.Top(e.env, n.Order(), e.stream(n.Input, nil))
	}
	return exec.SortIfLong(ranked, func() exec.Stream { return exec.Sort(e.env, n.Order(), e.stream(n.Input, nil)) })
}

// join passes hints only to a side that is never padded with nulls, where fewer rows in cannot mean other rows out.
func (e *execution) join(n *plan.Join, hints []sqlfilter.Expr) exec.Stream {
	var left, right []sqlfilter.Expr
	if n.Kind != plan.Right && n.Kind != plan.Full {
		left = hintsThrough(hints, n.Left.Columns(), nil)
	}
	if n.Kind == plan.Inner || n.Kind == plan.Right {
		right = hintsThrough(hints, n.Right.Columns(), nil)
	}
	build, buildHints, probe, probeHints := n.Right, right, n.Left, left
	if n.BuildLeft {
		build, buildHints, probe, probeHints = n.Left, left, n.Right, right
	}
	return join.New(e.env, n, e.stream(build, buildHints), func(extra []sqlfilter.Expr) (exec.Stream, error) {
		return e.stream(probe, slices.Concat(extra, probeHints)), nil
	})
}

// hintsThrough restates hints for the input of a node that keeps some columns and
// assigns others. It drops those on a column that is not merely passed on.
func hintsThrough(hints []sqlfilter.Expr, kept []plan.Column, assigned []plan.Assignment) (below []sqlfilter.Expr) {
	if len(hints) == 0 {
		return nil
	}
	sources := map[int]sqlfilter.Expr{}
	for _, column := range kept {
		sources[column.Index] = column
	}
	for _, a := range assigned {
		if _, plain := a.Expr.(plan.Column); plain {
			sources[a.Column.Index] = a.Expr
		}
	}
	for _, hint := range hints {
		if !slices.ContainsFunc(sqlfilter.Columns(hint), func(slot int) bool { return sources[slot] == nil }) {
			below = append(below, sqlfilter.Substitute(hint, func(ref plan.Column) sqlfilter.Expr { return sources[ref.Index] }))
		}
	}
	return below
}
