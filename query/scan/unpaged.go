package scan

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// unpagedStream copies the rows of a relation that has no pages, so that all cores can read them.
type unpagedStream struct {
	exec.Stream
	rows *exec.Buffer
	fill func(context.Context) error // nil once it has run
}

func (sc *Scanner) unpaged(n *plan.Scan) exec.Stream {
	read := sqlfilter.Refs(append(plan.AsExprs(n.Read), n.Filters...)...)
	columns, rows := make(types.Schema, len(read)), exec.NewBuffer(sc.Env, read)
	for i, ref := range read {
		columns[i] = ref.Column
	}
	bySlot := vector.Batch{Columns: make([]*vector.Vector, sc.Env.Slots)}
	return exec.Filter(sc.Env, n.Read, n.Filters, &unpagedStream{rows.Stream(), rows, func(ctx context.Context) error {
		return n.Relation.Scan(ctx, columns, func(batch *vector.Batch) error {
			for i, ref := range read {
				bySlot.Columns[ref.Index] = batch.Columns[i]
			}
			bySlot.Rows = batch.Rows
			return rows.Append(ctx, 0, 0, &bySlot)
		})
	}})
}

func (s *unpagedStream) Next(ctx context.Context) (int, error) {
	if fill := s.fill; fill != nil {
		s.fill = nil
		if err := fill(ctx); err != nil {
			return 0, err
		}
	}
	return s.Stream.Next(ctx)
}

func (s *unpagedStream) Close() { s.rows.Close() }
