package sqlfilter

import (
	"context"
	"errors"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// Evaluator computes expressions over batches. It owns its buffers, so each
// worker needs its own. The zero value is ready for use.
type Evaluator struct {
	batch   *vector.Batch
	results map[Expr]*vector.Vector
	stack   []*scratch
	top     int
	pieces
}

// scratch is working space that one node holds while it is being evaluated.
type scratch struct {
	vector vector.Vector
	skip   []bool
	call   Call
}

// Eval computes expr for every row of a batch, of which only Columns(expr) need
// be filled. The result is read-only. It may be a vector of the batch, and
// otherwise lasts until the same expr is evaluated again.
//
// An overflow or a failed cast is a fault.Invalid, unless an earlier term of an
// AND or OR has already decided the row.
func (e *Evaluator) Eval(expr Expr, batch *vector.Batch) (*vector.Vector, error) {
	if column, isPlain := expr.(*ColumnRef); isPlain {
		return batch.Columns[column.Index], nil
	}
	out := e.results[expr]
	if out == nil {
		if e.results == nil {
			e.results = make(map[Expr]*vector.Vector)
		}
		out = new(vector.Vector)
		e.results[expr] = out
	}
	if e.batch = batch; !e.dividing {
		e.room = limits.RowText.Bytes()
	}
	if err := e.checkCells(); err != nil {
		return nil, err
	}
	return expr.eval(e, out, nil)
}

// Select returns, in dst's array, the rows where a condition is true.
func (e *Evaluator) Select(ctx context.Context, condition Expr, batch *vector.Batch, dst []uint32) ([]uint32, error) {
	dst = vector.Resize(dst, batch.Rows)
	passed := 0
	err := e.InPieces(ctx, batch, func(piece *vector.Batch, first int) error {
		truth, err := e.Eval(condition, piece)
		if err != nil {
			return err
		}
		rows, n := dst, passed
		for i, x := range truth.Ints {
			rows[n] = uint32(first + i)
			n += int(vector.Bit(x != 0) &^ vector.Bit(truth.IsNull(i)))
		}
		passed = n
		return nil
	})
	return dst[:passed], err
}

func (e *Evaluator) push() *scratch {
	if e.top == len(e.stack) {
		e.stack = append(e.stack, new(scratch))
	}
	e.top++
	return e.stack[e.top-1]
}

func (e *Evaluator) popTo(top int) { e.top = top }

// Fold replaces an expression whose operands are all constants by its value, unless that is very long.
func Fold(expr Expr) (Expr, error) {
	for _, operand := range expr.Shape().Operands {
		if _, ok := operand.(*Constant); !ok {
			return expr, nil
		}
	}
	e := Evaluator{batch: &vector.Batch{Rows: 1}, pieces: pieces{dividing: true, room: vector.BatchBytes / 2}}
	result, err := expr.eval(&e, new(vector.Vector), nil)
	if errors.Is(err, errNoRoom) {
		return expr, nil
	} else if err != nil {
		return nil, err
	}
	return NewConstant(expr.Type(), result.Value(0)), nil
}
