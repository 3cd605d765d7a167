package result

import (
	"context"
	"errors"
	"io"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/ordered"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/scan"
)

// Writer writes one file of a buffered format, as groups of rows.
type Writer[E Encoder] interface {
	NewEncoder() E
	// Close ends the file, after the last group.
	Close() error
}

// spiller is a Writer that has something to keep until its end.
type spiller interface{ Spill(*scratch.File) }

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
		f.produce = func(ctx context.Context, out io.Writer, restart func(context.Context, *work.Seat) error) error {
			if err := limits.CheckWidth("a file in this format", len(plan.Schema()), widthBytes); err != nil {
				return err
			}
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
				if err := restart(ctx, seat); err != nil {
					return err
				}
				w, err := start(out, plan.Schema())
				if s, spills := any(w).(spiller); spills && err == nil {
					file := &scratch.File{Create: f.job.CreateScratch, Room: &memory.Allowance{Share: budget.Spare, Free: 1 << 20}}
					defer file.Close()
					s.Spill(file)
				}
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
	// columnBytes is what an encoder needs for a column, however few its rows.
	columnBytes = 12 << 10
	// widthBytes also counts what the file keeps for its footer.
	widthBytes = 32 << 10
)

// group is some parts on their way to the file.
type group struct {
	first, end int
	bytes      int64
}

// groupEncoder is the buffers that one group after another uses.
type groupEncoder struct{ Encoder }

func encode(ctx context.Context, run *scan.Run, share *memory.Share, newEncoder func() Encoder) error {
	enough := min(groupBytes, share.Limit()/4)
	return ordered.Run(ctx, share, nil, func(ctx context.Context, line *ordered.Line[groupEncoder]) error {
		for first := 0; first < run.Parts(); {
			g, err := groupFrom(run, first, enough)
			if err == nil {
				err = line.Reserve(g.bytes, work.Cores())
			}
			if err != nil {
				return err
			}
			e := line.Buffers()
			if first = g.end; e.Encoder == nil {
				e.Encoder = newEncoder()
			}
			line.Start(ordered.Task[groupEncoder]{Buffers: e, Reserved: g.bytes, Compute: func() error {
				err := g.encode(ctx, run, e, max(2*enough, 4*vector.BatchBytes), func() error { return errLong })
				if errors.Is(err, errLong) {
					e.Encoder, err = nil, nil
				}
				return err
			}, Finish: func() error {
				if e.Encoder != nil {
					return e.Flush()
				}
				return g.encodeLong(ctx, run, newEncoder(), enough)
			}})
		}
		return nil
	})
}

// encodeLong writes a group whose rows proved too long to wait in memory, as several, once it is its turn.
func (g group) encodeLong(ctx context.Context, run *scan.Run, e Encoder, enough int64) error {
	err := g.encode(ctx, run, e, enough, func() error {
		if err := e.Seal(); err != nil {
			return err
		}
		return e.Flush()
	})
	if err != nil {
		return err
	}
	return e.Flush()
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
	g.bytes += min(g.bytes, 4*vector.BatchBytes) + columnBytes*int64(run.Outputs()) // for the open pages
	return g, nil
}

// encode appends the rows and seals them. It calls full before they would pass so many bytes, and before a very long row.
func (g group) encode(ctx context.Context, run *scan.Run, e Encoder, most int64, full func() error) error {
	var (
		cursor = run.Cursor() // a new one always makes the same batches
		pieces exec.Pieces
		held   int64
	)
	add := func(batch *vector.Batch) error {
		var bytes int64
		for _, v := range batch.Columns {
			bytes += int64(v.TextBytes(0, batch.Rows) + 8*(batch.Rows-v.CountNulls()))
		}
		if held += bytes; held > most || bytes > vector.BatchBytes {
			if err := full(); err != nil {
				return err
			}
			held = bytes
		}
		return e.Append(batch)
	}
	return work.Run(ctx, func(ctx context.Context) error {
		for part := g.first; part < g.end; part++ {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			selection, err := cursor.Select(ctx, part)
			if err == nil {
				err = cursor.Read(ctx, part, selection, func(batch *vector.Batch) error { return pieces.Each(ctx, batch, add) })
			}
			if err != nil {
				return err
			}
		}
		return e.Seal()
	})
}
