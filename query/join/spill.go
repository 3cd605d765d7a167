package join

import (
	"context"
	"errors"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/query/exec"
)

// spill plans the rounds of a join whose sides are on disk.
type spill struct {
	*spec
	memory  *memory.Allowance
	top     *splitter // being filled
	waiting []*partition

	current *partition
	// Where the next piece of current's build side starts.
	part, batch int
	lastPiece   bool
	// What earlier pieces taught about the rows of each part of the probe side, and what this one adds.
	before, after *memo
}

type memo struct {
	file  *scratch.File
	parts []scratch.Block
}

func newSpill(s *spec, room *memory.Allowance) *spill {
	return &spill{spec: s, memory: room, top: newSplitter(s, 0)}
}

// nextRound returns a table and the rows that must pass it, or nil at the end.
func (s *spill) nextRound(ctx context.Context) (*table, exec.Stream, error) {
	s.before.close()
	s.before, s.after = s.after, nil
	if s.current == nil || s.lastPiece {
		if err := s.nextPartition(ctx); err != nil || s.current == nil {
			return nil, nil, err
		}
	}
	chunks, err := s.readPiece(ctx, s.room(s.current))
	if err != nil {
		return nil, nil, err
	}
	if !s.lastPiece {
		s.after = &memo{file: s.env.NewFile()}
	}
	t, err := newTable(ctx, s.spec, chunks)
	if err != nil {
		return nil, nil, err
	}
	return t, s.current.sides[probeSide].Stream(), nil
}

// nextPartition moves on to one that fits in memory or cannot be split, if any is left.
func (s *spill) nextPartition(ctx context.Context) error {
	for {
		if s.current != nil {
			s.current.close()
		}
		if s.current, s.part, s.batch = nil, 0, 0; s.top != nil {
			if err := s.top.finish(ctx); err != nil {
				return err
			}
			s.waiting, s.top = append(s.top.partitions, s.waiting...), nil
		}
		if len(s.waiting) == 0 {
			return nil
		}
		p := s.waiting[0]
		s.current, s.waiting = p, s.waiting[1:]
		if p.sides[buildSide].Rows() == 0 && !s.probe.givesUnmatched() || p.sides[probeSide].Rows() == 0 && !s.build.givesUnmatched() {
			continue
		}
		if p.stuck || s.size(p) <= s.room(p) {
			return nil
		}
		s.top = newSplitter(s.spec, p.depth)
		for which, buffer := range p.sides {
			if err := s.top.drain(ctx, buffer.Stream(), which); err != nil {
				return err
			}
		}
	}
}

func (s *spill) size(p *partition) int64 {
	bytes := p.sides[buildSide].Bytes()
	chunks := 1 + bytes/vector.BatchBytes
	return s.cost(p.sides[buildSide].Rows(), bytes) + chunks*chunkOverhead*int64(len(s.build.needed))
}

// room reserves as much as it can of what a partition needs, and returns how large a table may be.
func (s *spill) room(p *partition) int64 {
	for size := min(s.size(p), s.share()); !s.memory.Cover(size); {
		size /= 2
	}
	return min(s.memory.Covered(), s.share())
}

var errFull = errors.New("the piece is full")

// readPiece reads on in the build side until the room is used up.
func (s *spill) readPiece(ctx context.Context, room int64) (chunks []chunk, err error) {
	input := s.current.sides[buildSide].Stream()
	defer input.Close()
	parts, err := input.Next(ctx)
	for ; s.part < parts && err == nil; s.part, s.batch = s.part+1, 0 {
		seen := 0
		err = input.Read(ctx, 0, s.part, func(batch *vector.Batch) error {
			if seen++; seen <= s.batch {
				return nil
			}
			if room < 0 {
				return errFull
			}
			var cost int64
			chunks, cost = s.copyChunk(chunks, 0, batch)
			room, s.batch = room-cost, seen
			return ctx.Err()
		})
		if errors.Is(err, errFull) {
			s.lastPiece = false
			return chunks, nil
		}
	}
	s.lastPiece = true
	return chunks, err
}

// expect is told how many parts the probe side has. s may be nil.
func (s *spill) expect(parts int) {
	if s != nil && s.after != nil {
		s.after.parts = make([]scratch.Block, parts)
	}
}

// readRemembering matches a part of the probe side, whose rows can be given alone only after the last piece.
func (s *spill) readRemembering(w *worker, probe exec.Stream, worker, part int) error {
	if w.known = w.known[:0]; s.before != nil {
		known, err := s.before.file.Get(s.before.parts[part], new([]byte))
		if err != nil {
			return err
		}
		w.known = append(w.known, known...)
	}
	done := 0
	err := probe.Read(w.ctx, worker, part, func(batch *vector.Batch) error {
		if s.before == nil {
			w.known = append(w.known, make([]uint8, batch.Rows)...)
		}
		known := w.known[done : done+batch.Rows]
		done += batch.Rows
		if err := w.match(batch, known); err != nil || !s.lastPiece {
			return err
		}
		return giveAlone(&w.prober, &s.probe, &s.build, batch, known, 0, batch.Rows)
	})
	if err == nil && !s.lastPiece {
		s.after.parts[part], err = s.after.file.Put(w.known)
	}
	return err
}

func (m *memo) close() {
	if m != nil {
		m.file.Close()
	}
}

func (s *spill) close() {
	if s.top != nil {
		s.waiting = append(s.waiting, s.top.partitions...)
	}
	if s.current != nil {
		s.current.close()
	}
	for _, p := range s.waiting {
		p.close()
	}
	s.before.close()
	s.after.close()
}
