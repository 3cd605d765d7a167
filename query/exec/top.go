package exec

import (
	"context"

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

func newTop(env *Env, order Order, input Stream) Stream {
	columns := order.Columns
	exprs := KeyExprs(order.Keys)
	for _, column := range columns {
		exprs = append(exprs, column)
	}
	return top{input: input, Stream: Rows(env, columns, func(ctx context.Context) (rows []Row, err error) {
		ranking, workers := NewRanking(order), make([]topWorker, work.Cores())
		err = Drain(ctx, input, func(worker, part int, batch *vector.Batch) error {
			w := &workers[worker]
			if err := w.evaluate(exprs, batch); err != nil {
				return err
			}
			ranking.Offer(worker, w.vectors, Position{part, w.seen}, nil)
			w.seen += batch.Rows
			return nil
		})
		for _, winner := range ranking.Winners() {
			rows = append(rows, winner.Values[len(order.Keys):])
		}
		return rows, err
	})}
}

type topWorker struct {
	evaluator sqlfilter.Evaluator
	vectors   []*vector.Vector
	seen      int
}

func (w *topWorker) evaluate(exprs []sqlfilter.Expr, batch *vector.Batch) (err error) {
	w.vectors = vector.Resize(w.vectors, len(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		w.vectors[i], err = w.evaluator.Eval(exprs[i], batch)
	}
	return err
}
