package aggregate

import (
	"cmp"
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

type aggregation struct {
	env       *exec.Env
	node      *plan.Aggregate
	columns   []plan.Column
	input     exec.Stream
	layout    *layout
	finishers []finisher
	inputs    *inputs
	workers   []worker

	groups *groups
	stages []stage     // by feed; nil for the input
	output exec.Stream // nil until the input has been read
}

type worker struct {
	evaluated evaluated
	staged    vector.Batch
	output    exec.Output
}

// New returns the stream of a node's groups, in the order of their first rows. It closes input.
func New(env *exec.Env, node *plan.Aggregate, input exec.Stream) exec.Stream {
	var keyTypes []types.Type
	var exprs []sqlfilter.Expr
	for _, key := range node.Keys {
		keyTypes, exprs = append(keyTypes, key.Column.Type()), append(exprs, key.Expr)
	}
	a := &aggregation{env: env, node: node, columns: node.Columns(), input: input, layout: newLayout(keyTypes)}
	for _, call := range node.Calls {
		a.finishers = append(a.finishers, a.layout.bind(call))
	}
	a.inputs, a.workers = newInputs(append(exprs, a.layout.values...), env.Slots), make([]worker, work.Cores())
	a.groups, a.stages = newGroups(env, a.layout, 0), make([]stage, 1)
	for _, f := range a.layout.feeds[1:] {
		a.stages = append(a.stages, newStage(env, keyTypes, f))
	}
	return a
}

func (a *aggregation) Next(ctx context.Context) (int, error) {
	if a.output == nil {
		if err := a.gather(ctx); err != nil {
			return 0, err
		}
		if a.output = a.groups; a.groups.spilled.Load() {
			columns := a.layout.columns
			byOrigin := exec.Order{Columns: columns, Keys: []plan.SortKey{{Expr: columns[a.layout.origin()]}}}
			a.output = exec.Sort(withSlots(a.env, columns), byOrigin, a.groups)
		}
	}
	return a.output.Next(ctx)
}

// gather reads the input, and then each stage.
func (a *aggregation) gather(ctx context.Context) error {
	keys := len(a.layout.keys)
	if keys == 0 {
		a.groups.workers[0].table.assign(nil, 1) // The one group exists even if it has no rows.
	}
	err := exec.Drain(ctx, a.input, func(ctx context.Context, worker, part int, batch *vector.Batch) error {
		w := &a.workers[worker]
		defer work.Shed(ctx, w)
		return w.evaluated.evaluator.InPieces(ctx, batch, func(piece *vector.Batch, _ int) error {
			columns, err := a.inputs.eval(&w.evaluated, piece)
			if err == nil {
				err = exec.CheckKeys(columns[:keys], piece.Rows)
			}
			if err != nil {
				return err
			}
			return a.take(ctx, worker, rows{part: part, count: piece.Rows, keys: columns[:keys], values: columns[keys:]})
		})
	})
	a.closeInput()
	for feed := 1; feed < len(a.stages) && err == nil; feed++ {
		err = exec.Drain(ctx, a.stages[feed], func(ctx context.Context, worker, _ int, batch *vector.Batch) error {
			return a.take(ctx, worker, rows{feed, afterInput, batch.Rows, batch.Columns[:keys], batch.Columns[keys:]})
		})
		a.stages[feed].Close()
	}
	return err
}

// take gives a feed's rows to the groups, and to the stages that draw on it.
func (a *aggregation) take(ctx context.Context, worker int, r rows) error {
	for feed := r.feed + 1; feed < len(a.stages); feed++ {
		if source := a.layout.feeds[feed].source; source.feed == r.feed {
			staged := &a.workers[worker].staged
			staged.Rows, staged.Columns = r.count, append(append(staged.Columns[:0], r.keys...), r.values[source.value])
			if err := exec.CheckKeys(staged.Columns, r.count); err != nil {
				return err
			}
			if err := a.stages[feed].take(ctx, worker, r.part, staged); err != nil {
				return err
			}
		}
	}
	return a.groups.add(ctx, worker, r)
}

func (a *aggregation) Read(ctx context.Context, worker, part int, emit exec.Emit) error {
	defer work.Shed(ctx, &a.workers[worker])
	return a.output.Read(ctx, worker, part, func(saved *vector.Batch) error {
		batch := a.workers[worker].output.Batch(a.env, a.columns, saved.Rows)
		for i, key := range a.node.Keys {
			batch.Columns[key.Column.Index] = saved.Columns[i]
		}
		for i, call := range a.node.Calls {
			out := batch.Columns[call.Column.Index]
			out.Reset(call.Column.Type(), saved.Rows)
			if err := a.finishers[i](out, saved.Columns); err != nil {
				return fault.Invalid.Errorf("cannot compute %s(%.200s): %w", call.Function, call.Argument, err)
			}
		}
		return emit(batch)
	})
}

func (a *aggregation) closeInput() {
	if a.input != nil {
		a.input.Close()
		a.input = nil
	}
}

func (a *aggregation) Close() {
	a.closeInput()
	for _, stage := range a.stages[1:] {
		stage.Close()
	}
	if a.output != nil {
		a.output.Close()
	}
	a.groups.Close()
}

// inputs evaluates keys and arguments. Each result gets a slot after those of
// the query, from which a larger expression that contains it reads it.
type inputs struct {
	slots int
	exprs []sqlfilter.Expr
	order []int // smallest first
}

// evaluated is one worker's space for inputs.
type evaluated struct {
	evaluator sqlfilter.Evaluator
	batch     vector.Batch
}

func newInputs(exprs []sqlfilter.Expr, slots int) *inputs {
	in := &inputs{slots: slots, exprs: slices.Clone(exprs)}
	for i := range exprs {
		in.order = append(in.order, i)
	}
	slices.SortStableFunc(in.order, func(i, j int) int { return cmp.Compare(sqlfilter.Size(exprs[i]), sqlfilter.Size(exprs[j])) })
	for done, i := range in.order {
		if sqlfilter.Size(exprs[i]) <= 1 {
			continue
		}
		in.exprs[i] = sqlfilter.Replace(exprs[i], func(part sqlfilter.Expr) sqlfilter.Expr {
			for _, j := range in.order[:done] {
				if size := sqlfilter.Size(part); size > 1 && size == sqlfilter.Size(exprs[j]) && sqlfilter.Same(part, exprs[j]) {
					return &sqlfilter.ColumnRef{Index: slots + j, Column: types.Column{Name: part.String(), Type: part.Type()}}
				}
			}
			return nil
		})
	}
	return in
}

func (in *inputs) eval(e *evaluated, batch *vector.Batch) (results []*vector.Vector, err error) {
	e.batch.Rows, e.batch.Columns = batch.Rows, vector.Resize(e.batch.Columns, in.slots+len(in.exprs))
	copy(e.batch.Columns, batch.Columns)
	results = e.batch.Columns[in.slots:]
	for _, i := range in.order {
		if results[i], err = e.evaluator.Eval(in.exprs[i], &e.batch); err != nil {
			return nil, err
		}
	}
	return results, nil
}
