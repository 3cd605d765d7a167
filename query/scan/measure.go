package scan

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/sqlfilter"
)

// Measure is the size of some rows as CSV values, as the data file records it.
type Measure struct {
	Rows       int
	Width      int64 // of all the values
	FirstNulls int   // in the first output
}

func (m *Measure) add(output int, stats *format.Stats) {
	if m.Width += stats.Width; output == 0 {
		m.Rows, m.FirstNulls = int(stats.Rows), int(stats.Nulls)
	}
}

// MeasurePart sizes a part's result from the footer alone. It reports false
// unless that is every row of some columns, printed as when they were stored.
func (r *Run) MeasurePart(i int) (m Measure, ok bool, err error) {
	p := &r.parts[i]
	if _, unfiltered := r.filter.(everything); !unfiltered || p.end-p.start < p.File.BlockletRows(p.Number) {
		return m, false, nil
	}
	if hidden, err := r.plan.source.hidden(p.Blocklet); hidden != nil || err != nil {
		return m, false, err
	}
	for output, expr := range r.outputs {
		ref, plain := expr.(*sqlfilter.ColumnRef)
		if !plain || ref.Column.Hidden() {
			return m, false, nil
		}
		info, err := p.File.InfoOf(p.Number, ref.Column)
		if err != nil || !info.WidthHolds(ref.Column.Type) {
			return m, false, err
		}
		m.add(output, &info.Stats)
	}
	return m, true, nil
}

// MeasurePage is MeasurePart for one page, from the chunks' directories.
func (c *Cursor) MeasurePage(ctx context.Context, i int, rows PageRows) (m Measure, ok bool, err error) {
	if c.enter(ctx, i); !rows.Whole() {
		return m, false, nil
	}
	for output, expr := range c.run.outputs {
		ref, plain := expr.(*sqlfilter.ColumnRef)
		if !plain || ref.Column.Hidden() {
			return m, false, nil
		}
		chunk, err := c.chunk(ref.Index)
		if err != nil || !chunk.WidthHolds(ref.Column.Type) {
			return m, false, err
		}
		m.add(output, chunk.PageStats(rows.Page))
	}
	return m, true, nil
}
