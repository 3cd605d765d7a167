package exec

import (
	"context"
	"errors"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/sqlfilter"
)

// mostRanked bounds the rows of a Ranking, which does not spill.
const mostRanked = 10_000

// Ranks reports whether so few rows of a sort are needed that a Ranking finds them.
func Ranks(order Order) bool {
	const mostValues = 1 << 18
	return len(order.Keys) > 0 && order.Top > 0 && order.Top <= mostRanked && order.Top*int64(len(order.Keys)+len(order.Columns)) <= mostValues
}

type top struct {
	Stream
	input Stream
}

func (t top) Close() { t.input.Close() }

// Top returns the few rows of an order for which Ranks holds. It is for SortIfLong.
func Top(env *Env, order Order, input Stream) Stream {
	columns := order.Columns
	exprs := KeyExprs(order.Keys)
	for _, column := range columns {
		exprs = append(exprs, column)
	}
	return top{input: input, Stream: Rows(env, columns, func(ctx context.Context) (rows []Row, err error) {
		ranking, workers := NewRanking(order), make([]topWorker, work.Cores())
		err = Drain(ctx, input, func(ctx context.Context, worker, part int, batch *vector.Batch) error {
			w := &workers[worker]
			defer work.Shed(ctx, &w.topBuffers)
			return w.evaluator.InPieces(ctx, batch, func(piece *vector.Batch, _ int) error {
				if err := w.evaluate(exprs, piece); err != nil {
					return err
				}
				w.seen += piece.Rows
				return ranking.Offer(worker, w.vectors, Position{part, w.seen - piece.Rows}, nil)
			})
		})
		for _, winner := range ranking.Winners() {
			rows = append(rows, winner.Values[len(order.Keys):])
		}
		return rows, err
	})}
}

type topWorker struct {
	topBuffers
	seen int
}

type topBuffers struct {
	evaluator sqlfilter.Evaluator
	vectors   []*vector.Vector
}

func (w *topWorker) evaluate(exprs []sqlfilter.Expr, batch *vector.Batch) (err error) {
	w.vectors = vector.Resize(w.vectors, len(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		w.vectors[i], err = w.evaluator.Eval(exprs[i], batch)
	}
	return err
}

// SortIfLong returns the rows of a stream that has a Ranking, or those of sort if they prove too long for that.
func SortIfLong(ranked Stream, sort func() Stream) Stream { return &sortIfLong{ranked, sort} }

type sortIfLong struct {
	Stream
	sort func() Stream
}

func (s *sortIfLong) Next(ctx context.Context) (int, error) {
	parts, err := s.Stream.Next(ctx)
	if !errors.Is(err, errLongRows) {
		return parts, err
	}
	s.Close()
	s.Stream = s.sort()
	return s.Stream.Next(ctx)
}
