package exec

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/sqlfilter"
)

// Filter keeps the rows for which every condition is true.
func Filter(env *Env, columns []Column, conditions []sqlfilter.Expr, input Stream) Stream {
	return &filter{input, env, columns, sqlfilter.ExprOf(sqlfilter.Normalize(conditions...)), make([]filterWorker, work.Cores())}
}

type filter struct {
	Stream
	env       *Env
	columns   []Column
	condition sqlfilter.Expr
	workers   []filterWorker
}

type filterWorker struct {
	evaluator sqlfilter.Evaluator
	passed    []uint32
	output    Output
}

func (f *filter) Read(ctx context.Context, worker, part int, emit Emit) error {
	w := &f.workers[worker]
	defer work.Shed(ctx, w)
	return f.Stream.Read(ctx, worker, part, func(batch *vector.Batch) (err error) {
		switch w.passed, err = w.evaluator.Select(ctx, f.condition, batch, w.passed); {
		case err != nil || len(w.passed) == 0:
			return err
		case len(w.passed) == batch.Rows:
			return emit(batch)
		}
		return emit(w.output.Take(f.env, f.columns, batch, w.passed))
	})
}

// Project adds computed columns to each batch.
func Project(compute []Assignment, input Stream) Stream {
	if len(compute) == 0 {
		return input
	}
	return &project{input, compute, make([]sqlfilter.Evaluator, work.Cores())}
}

type project struct {
	Stream
	compute    []Assignment
	evaluators []sqlfilter.Evaluator
}

func (p *project) Read(ctx context.Context, worker, part int, emit Emit) error {
	e := &p.evaluators[worker]
	defer work.Shed(ctx, e)
	compute := func(batch *vector.Batch, _ int) (err error) {
		for _, a := range p.compute {
			if batch.Columns[a.Column.Index], err = e.Eval(a.Expr, batch); err != nil {
				return err
			}
		}
		return emit(batch)
	}
	return p.Stream.Read(ctx, worker, part, func(batch *vector.Batch) error { return e.InPieces(ctx, batch, compute) })
}
