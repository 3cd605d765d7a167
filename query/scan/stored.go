package scan

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/sqlfilter/predicate"
)

// Result is the rows of a query that is being run into temporary data files.
type Result interface {
	// More waits for the query to end, or if soon is set for some rows, and returns the blocklets that follow those so far.
	More(ctx context.Context, soon bool) (blocklets []index.Blocklet, last bool, err error)
	Close()
}

// Stored opens a result. The run has no parts until it is extended.
func Stored(schema types.Schema, result Result) *Run {
	p := whole(Files(schema), schema)
	r := (&Run{plan: p, reader: memory.NewReader(), stored: result, growing: true}).giving(p.outputs)
	r.setFilter(predicate.Always{})
	return r
}

// Growing reports whether Extend may add parts.
func (r *Run) Growing() bool { return r.growing }

// Extend waits for all the parts of the run, or if soon is set for at least one more. No cursor may be at work.
func (r *Run) Extend(ctx context.Context, soon bool) error {
	if !r.growing {
		return nil
	}
	blocklets, last, err := r.stored.More(ctx, soon)
	for _, b := range blocklets {
		r.parts = append(r.parts, part{b, 0, b.File.BlockletRows(b.Number)})
	}
	r.growing = !last
	return err
}
