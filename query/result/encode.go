package result

import (
	"context"
	"io"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/ordered"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query"
	"example.com/tablefs/query/scan"
)

// Writer writes one file of a buffered format, as groups of rows.
type Writer[E Encoder] interface {
	NewEncoder() E
	// Close ends the file, after the last group.
	Close() error
}

// Encoder makes one group after another. Encoders Append and Seal side by side,
// and Flush their groups to the file one at a time, in order. A group may have no rows.
type Encoder interface {
	Append(*vector.Batch) error
	Seal() error
	Flush() error
}

// Buffered returns a format that must be produced for its size to be known.
func Buffered[E Encoder, W Writer[E]](start func(io.Writer, types.Schema) (W, error)) Format {
	return func(plan *query.Plan) File {
		f := &bufferedFile{job: plan.NewJob(), done: make(chan struct{})}
		f.content = scratch.NewStream(f.job.CreateScratch, nil, scratch.ForScans)
		f.produce = func(ctx context.Context, out io.Writer, restart func(*work.Seat)) error {
			run, err := plan.Open(ctx)
			if err != nil {
				return err
			}
			defer run.Close()
			if err := run.Extend(ctx, false); err != nil {
				return err
			}
			budget := f.job.Budget(plan.Budget())
			return budget.Exports.Pass(ctx, func(ctx context.Context, seat *work.Seat) error {
				restart(seat)
				w, err := start(out, plan.Schema())
				if err == nil {
					err = encode(ctx, run, budget.Output, func() Encoder { return w.NewEncoder() })
				}
				if err != nil {
					return err
				}
				return w.Close()
			})
		}
		return f
	}
}

// A group takes parts until they hold this much before filtering. So the bytes
// of a file depend only on its snapshot and, if that is small, the budget, and a reader may open it twice.
const (
	groupRows  = 120_000
	groupBytes = 32 << 20
)

// group is some parts on their way to the file.
type group struct {
	first, end int
	bytes      int64
}

// groupEncoder is the buffers that one group after another uses.
type groupEncoder struct {
	Encoder
	cursor *scan.Cursor
}

func encode(ctx context.Context, run *scan.Run, share *memory.Share, newEncoder func() Encoder) error {
	return ordered.Run(ctx, share, nil, func(ctx context.Context, line *ordered.Line[groupEncoder]) error {
		for first := 0; first < run.Parts(); {
			g, err := groupFrom(run, first, min(groupBytes, share.Limit()/2))
			if err == nil {
				err = line.Reserve(g.bytes, work.Cores())
			}
			if err != nil {
				return err
			}
			e := line.Buffers()
			if first = g.end; e.Encoder == nil {
				e.Encoder, e.cursor = newEncoder(), run.Cursor()
			}
			line.Start(ordered.Task[groupEncoder]{Buffers: e, Reserved: g.bytes, Finish: e.Flush, Compute: func() error {
				return work.Run(ctx, func() error { return e.fill(ctx, g) })
			}})
		}
		return nil
	})
}

func groupFrom(run *scan.Run, first int, enough int64) (group, error) {
	g := group{first: first, end: first}
	for rows := 0; g.end < run.Parts() && rows < groupRows && g.bytes < enough; g.end++ {
		moreRows, moreBytes, err := run.Extent(g.end)
		if err != nil {
			return g, err
		}
		rows, g.bytes = rows+moreRows, g.bytes+moreBytes
	}
	return g, nil
}

func (e *groupEncoder) fill(ctx context.Context, g group) error {
	defer e.cursor.Rest()
	for part := g.first; part < g.end; part++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		selection, err := e.cursor.Select(part)
		if err == nil {
			err = e.cursor.Read(part, selection, e.Append)
		}
		if err != nil {
			return err
		}
	}
	return e.Seal()
}
