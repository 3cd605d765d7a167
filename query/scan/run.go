package scan

import (
	"context"
	"slices"

	"example.com/tablefs/index"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

// Run is an opened plan: the parts that may hold its rows, in order. It is safe
// for concurrent use.
type Run struct {
	plan   *Pipeline
	parts  []part
	reader *memory.Reader

	first   *index.Pruner // for the filters before any limit or offset, which choose the parts
	pruning *index.Pruner
	filter  filter
	outputs []sqlfilter.Expr
	needed  []int // the columns that the outputs use

	dictionaries []*index.Dictionary // by column, if vectors are to have the table's
	countPages   bool
	job          *job.Job
	stored       Result // behind the parts, unless nil
	growing      bool   // stored has more to give
}

// part is the rows of a blocklet from start up to end.
type part struct {
	index.Blocklet
	start, end int
}

// Open prunes the table. If the pipeline has a limit or an offset, it also filters
// as many rows as it takes to find where those fall.
func (p *Pipeline) Open(ctx context.Context) (*Run, error) {
	r := (&Run{plan: p, reader: memory.NewReader(), job: job.Of(ctx)}).giving(p.outputs)
	if err := limits.CheckWidth("a result", len(r.needed), limits.BytesPerColumn); err != nil {
		return nil, err
	}
	var filters []sqlfilter.Expr
	for i, stage := range p.stages {
		filters = append(filters, stage.filters...)
		r.setFilter(sqlfilter.Normalize(filters...))
		if i == 0 {
			if err := r.findParts(); err != nil {
				return nil, err
			}
		}
		if stage.windowed() {
			if err := r.narrow(ctx, stage.offset, stage.limit); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

// giving returns a run over the same rows with other outputs.
func (r *Run) giving(outputs []sqlfilter.Expr) *Run {
	other := *r
	other.outputs, other.needed = outputs, sqlfilter.Columns(outputs...)
	return &other
}

// Close frees the run's temporary file. No cursor may be used afterwards.
func (r *Run) Close() {
	if r != nil && r.stored != nil {
		r.stored.Close()
	}
}

func (r *Run) setFilter(condition predicate.Condition) {
	r.filter = compile(condition)
	if r.plan.unpruned {
		condition = predicate.Always{}
	}
	r.pruning = r.plan.source.index.Pruner(condition, r.plan.source.columns)
}

func (r *Run) findParts() error {
	blocklets, _, err := r.pruning.Blocklets()
	r.first, r.parts = r.pruning, make([]part, len(blocklets))
	for i, b := range blocklets {
		r.parts[i] = part{b, 0, b.File.BlockletRows(b.Number)}
	}
	r.countSkippedParts()
	return err
}

// Parts is the number of parts.
func (r *Run) Parts() int { return len(r.parts) }

// Outputs is the number of columns in the result.
func (r *Run) Outputs() int { return len(r.outputs) }

// MayFail reports whether some value could make the run fail: it computes, and does not only pick and compare.
func (r *Run) MayFail() bool {
	computed := func(output sqlfilter.Expr) bool {
		_, isColumn := output.(*sqlfilter.ColumnRef)
		return !isColumn
	}
	return r.filter.cost() == expressionCost || slices.ContainsFunc(r.outputs, computed)
}

// Cursors returns one cursor for each worker of work.Each.
func (r *Run) Cursors() []*Cursor {
	cursors := make([]*Cursor, work.Cores())
	for i := range cursors {
		cursors[i] = r.Cursor()
	}
	return cursors
}

// selectInOrder filters parts in parallel, a wave at a time, and visits them in
// order until visit returns false. A part that is never visited cannot fail the query.
func (r *Run) selectInOrder(ctx context.Context, visit func(i int, selection Selection) (more bool, err error)) error {
	cursors := r.Cursors()
	for done := 0; done < len(r.parts); {
		n := min(exec.NextWave(done), len(r.parts)-done)
		selections, selected := make([]Selection, n), make([]bool, n)
		failure := work.EachLong(ctx, n, func(ctx context.Context, worker, i int) (err error) {
			defer cursors[worker].shed()
			selections[i], err = cursors[worker].Select(ctx, done+i)
			selected[i] = err == nil
			return err
		})
		for i, selection := range selections {
			if !selected[i] {
				return failure
			}
			if more, err := visit(done+i, selection); !more || err != nil {
				return err
			}
		}
		done += n
	}
	return nil
}

// narrow cuts the parts down to a window of the rows that pass the filter. The
// window becomes a range of row positions, which later filters cannot shift.
func (r *Run) narrow(ctx context.Context, offset, limit int64) error {
	if limit == 0 {
		r.parts = nil
	}
	var kept []part
	err := r.selectInOrder(ctx, func(i int, selection Selection) (bool, error) {
		p, rows := r.parts[i], int64(selection.Rows())
		if offset >= rows {
			offset -= rows
			return true, nil
		}
		taken := min(rows-offset, limit)
		p.start = selection.position(int(offset), p.File.PageRows())
		p.end = selection.position(int(offset+taken-1), p.File.PageRows()) + 1
		if kept, offset = append(kept, p), 0; limit == noLimit {
			kept = append(kept, r.parts[i+1:]...)
			return false, nil
		}
		limit -= taken
		return limit > 0, nil
	})
	r.parts = kept
	return err
}

// Extent is how many rows a part has before filtering, and about how many bytes
// their outputs take uncompressed. It reads only the footer.
func (r *Run) Extent(i int) (rows int, bytes int64, err error) {
	const valueBytes = 8
	p := &r.parts[i]
	rows = p.end - p.start
	for _, output := range r.outputs {
		bytes += int64(rows) * valueBytes
		for _, index := range sqlfilter.Columns(output) {
			column := r.plan.source.columns[index]
			if !column.Type.IsText() || !p.File.HasValuesOf(column) {
				continue
			}
			info, err := p.File.InfoOf(p.Number, column)
			if err != nil {
				return 0, 0, err
			}
			bytes += info.Width
		}
	}
	return rows, bytes, nil
}
