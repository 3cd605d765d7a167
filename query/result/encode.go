package result

import (
	"context"
	"io"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query"
)

// Writer writes one file of a spooled format, as groups of rows.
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

// Spooled returns a format that must be produced for its size to be known.
func Spooled[E Encoder, W Writer[E]](start func(io.Writer, types.Schema) (W, error)) Format {
	return func(plan *query.Plan, newScratch NewScratch) File {
		return newSpooledFile(func(ctx context.Context, out io.Writer) error {
			w, err := start(out, plan.Schema())
			if err == nil {
				err = plan.Budget().Exports.Pass(ctx, func() error {
					return encode(ctx, plan, func() Encoder { return w.NewEncoder() })
				})
			}
			if err != nil {
				return err
			}
			return w.Close()
		}, newScratch)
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
	encoder    Encoder
	cursor     *query.Cursor
	done       chan struct{}
	err        error
}

// encoding is the groups that are under way, in order.
type encoding struct {
	plan       *query.Plan
	run        *query.Run
	newEncoder func() Encoder
	queue      []*group
	spare      *group // the last one flushed, whose buffers the next takes over
}

func encode(ctx context.Context, plan *query.Plan, newEncoder func() Encoder) error {
	run, err := plan.Open(ctx)
	if err != nil {
		return err
	}
	defer run.Close()
	e := &encoding{plan: plan, run: run, newEncoder: newEncoder}
	defer e.abandon()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for first := 0; first < run.Parts(); {
		g, err := groupFrom(run, first, min(groupBytes, plan.Budget().Work.Limit()/2))
		if err == nil {
			err = e.makeRoom(ctx, g.bytes)
		}
		if err != nil {
			return err
		}
		e.start(ctx, g)
		first = g.end
	}
	for len(e.queue) > 0 && err == nil {
		err = e.flushOldest()
	}
	return err
}

func groupFrom(run *query.Run, first int, enough int64) (*group, error) {
	g := &group{first: first, end: first, done: make(chan struct{})}
	for rows := 0; g.end < run.Parts() && rows < groupRows && g.bytes < enough; g.end++ {
		moreRows, moreBytes, err := run.Extent(g.end)
		if err != nil {
			return nil, err
		}
		rows, g.bytes = rows+moreRows, g.bytes+moreBytes
	}
	return g, nil
}

// makeRoom reserves memory for a group. It waits for memory only when it holds none.
func (e *encoding) makeRoom(ctx context.Context, bytes int64) error {
	for len(e.queue) > 0 {
		if len(e.queue) <= work.Cores() && e.plan.Budget().Work.TryReserve(bytes) {
			return nil
		}
		if err := e.flushOldest(); err != nil {
			return err
		}
	}
	if e.plan.Budget().Work.TryReserve(bytes) {
		return nil
	}
	e.spare = nil // nothing accounts for its buffers during the wait
	return e.plan.Budget().Work.Reserve(ctx, bytes)
}

func (e *encoding) start(ctx context.Context, g *group) {
	if e.spare != nil {
		g.encoder, g.cursor, e.spare = e.spare.encoder, e.spare.cursor, nil
	} else {
		g.encoder, g.cursor = e.newEncoder(), e.run.Cursor()
	}
	e.queue = append(e.queue, g)
	go func() {
		defer close(g.done)
		g.err = g.fill(ctx)
	}()
}

func (g *group) fill(ctx context.Context) error {
	defer g.cursor.Rest()
	return work.Run(ctx, func() error {
		for part := g.first; part < g.end; part++ {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			selection, err := g.cursor.Select(part)
			if err == nil {
				err = g.cursor.Read(part, selection, g.encoder.Append)
			}
			if err != nil {
				return err
			}
		}
		return g.encoder.Seal()
	})
}

func (e *encoding) flushOldest() error {
	g := e.queue[0]
	e.queue, e.spare = slices.Delete(e.queue, 0, 1), g
	defer e.plan.Budget().Work.Release(g.bytes)
	if <-g.done; g.err != nil {
		return g.err
	}
	return g.encoder.Flush()
}

func (e *encoding) abandon() {
	for _, g := range e.queue {
		<-g.done
		e.plan.Budget().Work.Release(g.bytes)
	}
}
