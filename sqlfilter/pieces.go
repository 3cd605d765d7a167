package sqlfilter

import (
	"context"
	"errors"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/work"
)

// pieces bounds the memory of an Evaluator.
type pieces struct {
	dividing bool // InPieces is running
	room     int  // for text, in the present piece
	rows     int  // of a piece, or 0 for all
	slicer   vector.Slicer
}

var errNoRoom = errors.New("there is no room for the results")

// MostCells bounds the values that a worker holds at once.
func MostCells() int { return limits.Row.Bytes() / 16 }

// InPieces calls do with the batch, or with fewer rows at a time if what it evaluates would take too
// much memory. A call that fails for that is made again, so do must change nothing before its last Eval.
func (e *Evaluator) InPieces(ctx context.Context, batch *vector.Batch, do func(piece *vector.Batch, first int) error) error {
	e.dividing = true
	defer func() { e.dividing = false }()
	for first, room := 0, vector.BatchBytes; first < batch.Rows; {
		rows := batch.Rows - first
		if e.room = room; e.rows > 0 {
			rows = min(rows, e.rows)
		}
		err := do(e.slicer.Slice(batch, first, first+rows), first)
		switch most := limits.RowText.Bytes(); {
		case err == nil:
			if first += rows; rows == e.rows && e.room > room*2/3 && 2*rows*e.vectors() <= MostCells() {
				e.rows *= 2
			}
		case !errors.Is(err, errNoRoom):
			return err
		case rows > 1:
			e.rows, err = rows/2, nil
		case room < most:
			room = min(3*room, most)
			err = work.Enlarge(ctx, copies*int64(room))
		default:
			return tooMuchText()
		}
		if err == nil && first < batch.Rows {
			err = work.Yield(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copies is how many times over a computed text is held on its way to a file.
const copies = 5

func tooMuchText() error {
	return fault.TooLarge.Errorf("the text that functions make for a row is over %v; make it shorter", limits.RowText)
}

func (e *Evaluator) vectors() int { return len(e.stack) + len(e.results) }

func (e *Evaluator) checkCells() error {
	if rows := e.batch.Rows; e.dividing && rows > 1 && e.vectors() > 16 && rows*e.vectors() > MostCells() {
		return errNoRoom
	}
	return nil
}

// checkText fails unless there is room for so much more text.
func (e *Evaluator) checkText(bytes int) error {
	switch {
	case bytes <= e.room:
		return nil
	case e.dividing:
		return errNoRoom
	}
	return tooMuchText()
}

// Allow fails unless the present row may have a result of this length. A kernel asks before it takes the memory.
func (c *Call) Allow(length int) error {
	if length > vector.BatchBytes && length > limits.Row.Bytes() {
		return fault.TooLarge.Errorf("the result is over %v; make it shorter", limits.Row)
	}
	return c.evaluator.checkText(len(c.Out.Data) + length)
}
