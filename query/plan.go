package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/optimise"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/sqlfilter/syntax"
)

// Plan is a query over relations, from a path or from SQL. It is immutable, and building it reads no rows but a sample of any text that it orders.
type Plan struct {
	path    *bind.Path
	options Options
	// unpruned makes scans ignore every index and statistic. Tests set it to
	// show that the answer is the same.
	unpruned bool
}

// Options are what a plan runs with.
type Options struct {
	Budget *memory.Budget
	// Jobs lists the query and bounds it, unless it runs as part of another job. By default there is no bound.
	Jobs   *job.Board
	Kind   job.Kind // by default, job.Query
	Origin job.Origin
	// Job, if set, is the one that a result runs as.
	Job *job.Job
	// Rewrite may replace the query, before it is optimised, by one that reads the
	// materialized views that it names. It must not modify its argument.
	Rewrite func(*plan.Query) (rewritten *plan.Query, views []string, err error)
}

var unbounded = new(job.Board)

// New returns the plan of a query as it was bound. The options must have a budget.
// The caller keeps the query's snapshots open for as long as it uses the plan.
func New(q *plan.Query, options Options) *Plan { return Over(bind.Over(q), options) }

// Over is New for a query that is still a path.
func Over(path *bind.Path, options Options) *Plan {
	return (&Plan{path: path, options: Options{Jobs: unbounded, Kind: job.Query, Origin: options.Origin}}).With(options)
}

// Scan returns the plan that reads a whole relation.
func Scan(name string, r relation.Relation, options Options) *Plan {
	return Over(bind.Table(name, r), options)
}

// With returns the plan with those of the options that are set.
func (p *Plan) With(options Options) *Plan {
	next := *p
	next.options.Budget = cmp.Or(options.Budget, p.options.Budget)
	next.options.Jobs, next.options.Kind = cmp.Or(options.Jobs, p.options.Jobs), cmp.Or(options.Kind, p.options.Kind)
	next.options.Job = cmp.Or(options.Job, p.options.Job)
	if options.Rewrite != nil {
		next.options.Rewrite = options.Rewrite
	}
	return &next
}

// Query is the query as it was bound.
func (p *Plan) Query() *plan.Query { return p.path.Query() }

// Volatile reports whether the result depends on when the plan was made.
func (p *Plan) Volatile() bool { return p.path.Volatile() }

// Schema lists the columns of the result.
func (p *Plan) Schema() types.Schema { return p.path.Schema() }

// Budget is the memory that the query shares.
func (p *Plan) Budget() *memory.Budget { return p.options.Budget }

// NewJob returns a job for one run of the plan, which the caller closes.
func (p *Plan) NewJob() *job.Job {
	if p.options.Job != nil {
		return p.options.Job
	}
	return p.options.Jobs.New(p.options.Kind, p.options.Origin)
}

// Step returns the plan for a subdirectory of this one. The error is a
// fault.NotFound if the name is plainly no step, and otherwise a fault.Invalid.
func (p *Plan) Step(name string) (*Plan, error) {
	step, err := syntax.ParseStep(name)
	if err != nil {
		return nil, err
	}
	next := *p
	if next.path, err = bind.Step(p.path, step); err != nil {
		return nil, err
	}
	return &next, nil
}

// run calls do with the plan ready to run, in a job.
func (p *Plan) run(ctx context.Context, do func(context.Context, *execution) error) error {
	return p.options.Jobs.Run(ctx, p.options.Kind, p.options.Origin, func(ctx context.Context) error {
		e, err := p.prepare(job.Of(ctx))
		if err != nil {
			return err
		}
		return do(ctx, e)
	})
}

// prepare rewrites and optimises the query.
func (p *Plan) prepare(j *job.Job) (e *execution, err error) {
	q, views := p.Query(), []string(nil)
	if p.options.Rewrite != nil {
		if q, views, err = p.options.Rewrite(q); err != nil {
			return nil, err
		}
	}
	if q, err = optimise.Query(q); err != nil {
		return nil, err
	}
	metrics.Queries.Add(1)
	return newExecution(p, j, q, views), nil
}

// Open prepares to read the result, in a step of a job from NewJob. A query that only picks rows and columns of
// one table is then run as it is read. Any other starts now, into a temporary file. The run must be closed.
func (p *Plan) Open(ctx context.Context) (*scan.Run, error) {
	e, err := p.prepare(job.Of(ctx))
	if err != nil {
		return nil, err
	}
	if direct := e.direct(); direct != nil {
		return direct.Open(ctx)
	}
	return e.store(), nil
}

// Batches passes the result to emit in order. A batch is valid only during that
// call. The query holds no core and no reservation meanwhile, so emit may wait for either.
func (p *Plan) Batches(ctx context.Context, emit func(*vector.Batch) error) error {
	return p.run(ctx, func(ctx context.Context, e *execution) error {
		if direct := e.direct(); direct != nil {
			return direct.Batches(ctx, emit)
		}
		return e.batches(ctx, emit)
	})
}

// explainTree runs the query, and describes its operators and then each scan that ran.
func (e *execution) explainTree(ctx context.Context) ([]string, error) {
	var rows atomic.Int64
	err := e.consume(ctx, func(*work.Seat) exec.Sink {
		e.scans.Trace = new(scan.Trace)
		rows.Store(0)
		return exec.Sink{Take: func(_ context.Context, _, _ int, batch *vector.Batch) error {
			rows.Add(int64(batch.Rows))
			return nil
		}}
	})
	if err != nil {
		return nil, err
	}
	scans, err := e.scans.Trace.Report()
	outputs := fault.OneLine("select " + plan.Spell(plan.AssignedExprs(e.query.Outputs), ", "))
	return slices.Concat([]string{outputs}, plan.Describe(e.query.Root, "  "), scans, []string{"", fmt.Sprintf("rows returned: %d", rows.Load())}), err
}

// Explain runs the query, or only its filters if those tell, and describes the plan and how much of each table it reads.
func (p *Plan) Explain(ctx context.Context) (text string, err error) {
	err = p.run(ctx, func(ctx context.Context, e *execution) error {
		explain := e.explainTree
		if direct := e.direct(); direct != nil {
			explain = direct.Explain
		}
		lines, err := explain(ctx)
		if err != nil {
			return err
		}
		for _, view := range e.views {
			text += fault.OneLine("uses materialized view "+view) + "\n"
		}
		text += strings.Join(lines, "\n") + "\n"
		return nil
	})
	return text, err
}
