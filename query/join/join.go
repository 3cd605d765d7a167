package join

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// New returns the rows of a join. build is the left input if node.BuildLeft, and otherwise the
// right. openProbe opens the other, at most once, and not at all if the build side settles the
// result. It may drop the rows for which a condition in extra is not true, but need not.
func New(env *exec.Env, node *plan.Join, build exec.Stream, openProbe func(extra []sqlfilter.Expr) (exec.Stream, error)) exec.Stream {
	s := newSpec(env, node)
	return &stream{spec: s, input: build, openProbe: openProbe, memory: memory.Allowance{Share: env.Memory, Free: leastShare}, workers: make([]worker, work.Cores())}
}

// stream runs rounds, in each of which the probe side passes one table. There is one unless the join spills.
type stream struct {
	*spec
	input     exec.Stream // the build side, until it has been read
	openProbe func(extra []sqlfilter.Expr) (exec.Stream, error)
	memory    memory.Allowance
	workers   []worker

	table   *table
	probing exec.Stream // nil once it has passed the table
	spill   *spill
}

type worker struct {
	prober
	known []uint8
}

// tablePart is how many rows of a table make a part, when they are given alone.
const tablePart = 16 * exec.BatchRows

func (s *stream) Next(ctx context.Context) (int, error) {
	if s.input != nil {
		if err := s.start(ctx); err != nil {
			return 0, err
		}
	}
	for {
		if s.probing != nil {
			if parts, err := s.probing.Next(ctx); parts > 0 || err != nil {
				s.spill.expect(parts)
				return parts, err
			}
			if shut(&s.probing); s.build.alone != never && s.table.Rows > 0 {
				return (s.table.Rows + tablePart - 1) / tablePart, nil
			}
		}
		if s.table = nil; s.spill != nil {
			var err error
			if s.table, s.probing, err = s.spill.nextRound(ctx); err != nil {
				return 0, err
			}
		}
		if s.table == nil {
			s.Close()
			return 0, nil
		}
	}
}

// start reads the build side, and opens the probe side if that is needed.
func (s *stream) start(ctx context.Context) error {
	chunks, err := s.collect(ctx)
	if shut(&s.input); err != nil {
		return err
	}
	if s.spill != nil {
		s.memory.Release()
		probe, err := s.openProbe(nil)
		if err != nil {
			return err
		}
		defer probe.Close()
		return s.spill.top.drain(ctx, probe, probeSide)
	}
	if s.table, err = newTable(ctx, s.spec, chunks); err != nil || s.table.Rows == 0 && !s.probe.givesUnmatched() {
		return err
	}
	probe, err := s.openProbe(s.hints(s.table))
	if err == nil {
		s.probing = probe
	}
	return err
}

func (s *stream) Read(ctx context.Context, worker, part int, emit exec.Emit) error {
	w, t := &s.workers[worker], s.table
	w.spec, w.ctx, w.table, w.emit = s.spec, ctx, t, emit
	defer func() { w.table = nil }()
	defer work.Shed(ctx, w)
	switch {
	case s.probing == nil:
		return giveAlone(&w.prober, &s.build, &s.probe, &t.Batch, t.states, part*tablePart, min((part+1)*tablePart, t.Rows))
	case s.spill != nil && s.probe.alone != never:
		return s.spill.readRemembering(w, s.probing, worker, part)
	}
	return s.probing.Read(ctx, worker, part, func(batch *vector.Batch) error {
		if s.probe.alone != never {
			w.known = vector.Zeroed(w.known, batch.Rows)
		}
		if err := w.match(batch, w.known); err != nil {
			return err
		}
		return giveAlone(&w.prober, &s.probe, &s.build, batch, w.known, 0, batch.Rows)
	})
}

func (s *stream) Close() {
	shut(&s.input)
	if shut(&s.probing); s.spill != nil {
		s.spill.close()
	}
	s.table, s.spill, s.workers = nil, nil, nil
	s.memory.Release()
}

func shut(s *exec.Stream) {
	if *s != nil {
		(*s).Close()
		*s = nil
	}
}
