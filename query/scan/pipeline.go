package scan

import (
	"context"
	"math"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// Scanner makes the scans of one run of a query.
type Scanner struct {
	Env *exec.Env
	// Unpruned makes scans ignore every index and statistic, to show that the answer is the same.
	Unpruned bool
	Trace    *Trace // nil unless the query is being explained
}

// Pipeline is a query that only picks rows of one table and computes values from
// each. Its rows can be found in any order, by their place in the table.
type Pipeline struct {
	source   *source
	stages   []stage
	outputs  []sqlfilter.Expr
	unpruned bool
}

// A stage filters the rows of the one before, then keeps a window of them.
// Projections need no stage: their expressions are inlined into what follows.
type stage struct {
	filters       []sqlfilter.Expr
	offset, limit int64
}

const noLimit = math.MaxInt64

func (s stage) windowed() bool { return s.offset > 0 || s.limit != noLimit }

// Pipeline returns the one that gives some expressions over a node, or nil if the node is more than that.
func (sc *Scanner) Pipeline(node plan.Node, outputs []sqlfilter.Expr) *Pipeline {
	f := flattener{stages: []stage{{limit: noLimit}}}
	scan := f.flatten(node)
	if scan == nil {
		return nil
	}
	paged, ok := scan.Relation.(relation.Paged)
	p := &Pipeline{stages: f.stages, outputs: f.inline(outputs), unpruned: sc.Unpruned}
	if !ok || f.tooLarge {
		return nil
	}
	p.source = newSource(scan, paged, sqlfilter.Refs(p.exprs()...))
	return p
}

func (p *Pipeline) exprs() []sqlfilter.Expr {
	exprs := slices.Clip(p.outputs)
	for _, s := range p.stages {
		exprs = append(exprs, s.filters...)
	}
	return exprs
}

type flattener struct {
	stages   []stage
	computed map[int]sqlfilter.Expr // by slot, over the scan's columns
	tooLarge bool
}

func (f *flattener) flatten(node plan.Node) (scan *plan.Scan) {
	switch n := node.(type) {
	case *plan.Scan:
		f.stages[0].filters = slices.Clip(n.Filters)
		return n
	case *plan.Filter:
		if scan = f.flatten(n.Input); f.last().windowed() {
			f.stages = append(f.stages, stage{limit: noLimit})
		}
		f.last().filters = append(f.last().filters, f.inline(n.Conditions)...)
	case *plan.Project:
		if scan = f.flatten(n.Input); f.computed == nil {
			f.computed = map[int]sqlfilter.Expr{}
		}
		for i, expr := range f.inline(plan.AssignedExprs(n.Compute)) {
			f.computed[n.Compute[i].Column.Index] = expr
		}
	case *plan.Limit:
		scan = f.flatten(n.Input)
		last := f.last()
		if last.offset += min(n.Offset, noLimit-last.offset); last.limit != noLimit {
			last.limit = max(last.limit-n.Offset, 0)
		}
		last.limit = min(last.limit, n.Rows)
	}
	return scan
}

func (f *flattener) last() *stage { return &f.stages[len(f.stages)-1] }

// inline gives up on expressions that double with each projection.
func (f *flattener) inline(exprs []sqlfilter.Expr) []sqlfilter.Expr {
	if len(f.computed) == 0 || f.tooLarge {
		return exprs
	}
	inlined := make([]sqlfilter.Expr, len(exprs))
	for i, expr := range exprs {
		inlined[i] = sqlfilter.Substitute(expr, func(ref plan.Column) sqlfilter.Expr { return f.computed[ref.Index] })
		f.tooLarge = f.tooLarge || sqlfilter.Size(inlined[i]) > limits.ExpressionNodes
	}
	return inlined
}

// source is the data files that a pipeline scans.
type source struct {
	relation.Paged
	name    string
	columns types.Schema // by slot; only those that the pipeline uses are set
	index   *index.Table
}

func newSource(scan *plan.Scan, paged relation.Paged, used []plan.Column) *source {
	slots := 0
	for _, ref := range used {
		slots = max(slots, ref.Index+1)
	}
	columns := make(types.Schema, slots)
	for _, ref := range used {
		columns[ref.Index] = ref.Column
	}
	// The scan has the last word on what a slot holds, whatever an expression calls it.
	for _, ref := range scan.Read {
		if ref.Index < slots {
			columns[ref.Index] = ref.Column
		}
	}
	return &source{paged, scan.Table, columns, paged.Index()}
}

// absent is the value of a column in a file that does not store it.
func (s *source) absent(segment int, id types.ColumnID) types.Value {
	switch id {
	case types.LoadColumn.ID:
		return types.Value{Int: s.Segment(segment).Load}
	case types.FileColumn.ID:
		return types.Value{Text: s.Segment(segment).File}
	}
	return types.NullValue
}

// Batches passes the rows to emit in order, and holds no core meanwhile.
func (p *Pipeline) Batches(ctx context.Context, emit func(*vector.Batch) error) error {
	r, err := p.Open(ctx)
	if err != nil {
		return err
	}
	cursor := r.Cursor()
	return r.selectInOrder(ctx, func(i int, selection Selection) (bool, error) { return true, cursor.Read(ctx, i, selection, emit) })
}
