package engine

import (
	"context"
	"io"
	"slices"
	"strings"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/result"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
)

// Feed yields the rows that a table gains after a query of it: each once, in commit order.
// It follows load ids, so compaction does not affect it. Calls come one at a time.
type Feed struct {
	table   *Table
	steps   []string
	columns []string // of the query, kept even if the table gains others

	version  uint64
	position history.Position
	due      []uint64 // loads before position that have not been written yet
}

// Follow returns the matching rows so far, and the feed of those that come later.
// Only steps that take each row on its own are allowed.
func Follow(ctx context.Context, t *Table, steps ...string) (*Query, *Feed, error) {
	q, err := t.Query(ctx, steps...)
	if err != nil {
		return nil, nil, err
	}
	q.Plan = q.Plan.With(query.Options{Kind: job.Follow})
	q.Plan = q.Plan.With(query.Options{Job: q.Plan.NewJob()}) // so that the rows so far and the later ones are listed as one
	f := &Feed{table: t, steps: steps, columns: q.Plan.Schema().Names(), version: q.Snapshot.Version()}
	if err = checkFollowable(steps, q.Plan); err == nil {
		f.position, err = history.PositionOf(q.Snapshot.History())
	}
	if err != nil {
		q.Close()
		return nil, nil, err
	}
	return q, f, nil
}

func checkFollowable(steps []string, p *query.Plan) error {
	for _, text := range steps {
		switch step, _ := syntax.ParseStep(text); step.(type) {
		case *syntax.Filter, *syntax.Select:
		default:
			return fault.Invalid.Errorf("cannot follow %q: only filters and select: apply to rows as they arrive; remove the step, or read out.csv", text)
		}
	}
	if len(p.Schema()) == 0 {
		return fault.Invalid.Errorf("cannot follow a table that has no columns yet; drop a file into incoming/ or write schema.sql first")
	}
	for node := p.Query().Root; ; {
		switch n := node.(type) {
		case *plan.Scan:
			return nil
		case *plan.Filter:
			node = n.Input
		default:
			return fault.Invalid.Errorf("cannot follow a select: that groups rows or picks distinct ones; remove it, or read out.csv")
		}
	}
}

// Version is the table's as of the last Write.
func (f *Feed) Version() uint64 { return f.version }

// Await returns once the table has left a version. It may run beside other calls.
func (f *Feed) Await(ctx context.Context, version uint64) error {
	return f.table.Stored.AwaitVersion(ctx, version)
}

// Write prints the rows that have arrived, without a header, to dst. It returns how many
// of those bytes are final, also with an error; the next call goes on from there.
func (f *Feed) Write(ctx context.Context, dst io.Writer, style func(types.Schema) (render.Style, error)) (final int64, err error) {
	now, err := f.table.Snapshot(ctx)
	if err != nil {
		return final, err
	}
	defer now.Close()
	loads, position, err := history.LoadsAfter(f.position, now.History())
	if err != nil {
		return final, err
	}
	f.due, f.position, f.version = append(f.due, loads...), position, now.Version()
	format := result.Styled(func(schema types.Schema) (render.Style, error) {
		s, err := style(schema)
		s.Header = nil
		return s, err
	})
	for len(f.due) > 0 {
		run := f.due[:rising(f.due)]
		n, err := f.writeLoads(ctx, dst, now, run, format)
		if err != nil {
			return final, err
		}
		final, f.due = final+n, f.due[len(run):]
	}
	return final, nil
}

// rising counts the first loads that committed in the order of their ids, which is that of a scan.
func rising(loads []uint64) int {
	n := 1
	for n < len(loads) && loads[n] > loads[n-1] {
		n++
	}
	return n
}

func (f *Feed) writeLoads(ctx context.Context, dst io.Writer, now *segment.Snapshot, loads []uint64, format result.Format) (int64, error) {
	var wanted manifest.Set
	wanted.AddMany(loads)
	only, err := now.Only(&wanted)
	if err != nil {
		return 0, err
	}
	defer only.Close()
	steps := f.steps
	if len(loads) > 1 && slices.ContainsFunc(only.Segments(), (*manifest.Segment).Compacted) { // it may be sorted across loads
		steps = slices.Concat([]string{"order:" + types.LoadColumn.Name}, steps)
	}
	q, err := f.table.Store.NewCatalog(ctx).Query(steps, func(c *Catalog) (*query.Plan, error) {
		options := c.options()
		options.Kind, options.Rewrite = job.Follow, nil // a materialized view holds the rows of every load
		return query.Scan(f.table.Name(), scan.Table(only), options), nil
	})
	if err != nil {
		return 0, columnsChanged(err)
	}
	defer q.Close()
	if !slices.Equal(q.Plan.Schema().Names(), f.columns) {
		if q.Plan, err = q.Plan.Step(selectStep(f.columns)); err != nil {
			return 0, columnsChanged(err)
		}
	}
	rows := q.Result(format)
	defer rows.Close()
	return rows.WriteTo(ctx, dst)
}

func selectStep(columns []string) string {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = syntax.QuoteExact(name)
	}
	return "select:" + strings.Join(quoted, ",")
}

func columnsChanged(cause error) error {
	return fault.Invalid.Errorf("the table's columns changed while it was being followed; open the file again: %s", cause.Error())
}
