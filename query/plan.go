package query

import (
	"math"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// Plan is a query over one snapshot. It is immutable, and building it reads no rows.
type Plan struct {
	source *source
	stages []stage
	scope  sqlfilter.Scope
	steps  int
	// unpruned makes the scan ignore every index and statistic. Tests set it to
	// show that the answer is the same.
	unpruned bool
}

// A stage filters the rows of the one before, then keeps a window of them.
// Select steps need no stage: their expressions are inlined into what follows.
type stage struct {
	filters       []sqlfilter.Expr
	offset, limit int64
}

const noLimit = math.MaxInt64

func (s stage) windowed() bool { return s.offset > 0 || s.limit != noLimit }

// Scan returns the plan that reads a whole table. The caller keeps the snapshot
// open for as long as it uses the plan.
func Scan(table string, snapshot *segment.Snapshot) *Plan {
	return planOver(snapshotSource(table, snapshot))
}

func planOver(s *source) *Plan {
	return &Plan{source: s, stages: []stage{{limit: noLimit}}, scope: sqlfilter.NewScope(s.schema, hiddenColumns...)}
}

// Schema lists the columns of the result.
func (p *Plan) Schema() types.Schema { return p.scope.Schema() }

// Budget is the memory that the query shares.
func (p *Plan) Budget() *memory.Budget { return p.source.budget }

// Step returns the plan for a subdirectory of this one. The error is a
// fault.NotFound if the name is plainly no step, and otherwise a fault.Invalid.
func (p *Plan) Step(name string) (*Plan, error) {
	step, err := syntax.ParseStep(name)
	if err != nil {
		return nil, err
	}
	next := *p
	if next.steps++; next.steps > limits.Steps {
		return nil, fault.Invalid.Errorf("a query may have at most %d steps", limits.Steps)
	}
	next.stages = slices.Clone(p.stages)
	last := &next.stages[len(next.stages)-1]
	inputs := &sqlfilter.Inputs{Columns: p.source.columns}
	switch step := step.(type) {
	case *syntax.Filter:
		err = next.addFilter(inputs, step)
	case *syntax.Select:
		next.scope, err = inputs.BindSelect(p.scope, step)
	case *syntax.Limit:
		last.limit = min(last.limit, step.Rows)
	case *syntax.Offset:
		if last.offset += min(step.Rows, noLimit-last.offset); last.limit != noLimit {
			last.limit = max(last.limit-step.Rows, 0)
		}
	}
	if err != nil {
		return nil, err
	}
	next.source = p.source.reading(inputs.Columns)
	return &next, nil
}

func (p *Plan) addFilter(inputs *sqlfilter.Inputs, step *syntax.Filter) error {
	filter, err := inputs.BindFilter(p.scope, step)
	if err != nil {
		return err
	}
	if p.stages[len(p.stages)-1].windowed() {
		p.stages = append(p.stages, stage{limit: noLimit})
	}
	last := &p.stages[len(p.stages)-1]
	last.filters = append(slices.Clip(last.filters), filter)
	return nil
}

func (p *Plan) outputs() (outputs []sqlfilter.Expr) {
	for _, entry := range p.scope {
		if !entry.Hidden {
			outputs = append(outputs, entry.Expr)
		}
	}
	return outputs
}
