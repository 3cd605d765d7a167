package join

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
)

const (
	buildSide = iota
	probeSide
)

// partition is the rows of both sides whose hashes agree on as many levels as its depth.
type partition struct {
	sides [2]*exec.Buffer
	depth int
	stuck bool // another split is unlikely to make it smaller
}

func (p *partition) close() {
	p.sides[buildSide].Close()
	p.sides[probeSide].Close()
}

// splitter deals rows into partitions, and keeps their order within each.
type splitter struct {
	*spec
	sides      [2]*exec.Partitions
	partitions []*partition
	keys       []keyReader // by worker
}

func newSplitter(s *spec, depth int) *splitter {
	build, probe := exec.NewPartitions(s.env, s.build.needed, depth).OnDisk(), exec.NewPartitions(s.env, s.probe.needed, depth).OnDisk()
	sp := &splitter{spec: s, sides: [2]*exec.Partitions{build, probe}, keys: make([]keyReader, work.Cores())}
	for i := range exec.FanOut {
		sp.partitions = append(sp.partitions, &partition{sides: [2]*exec.Buffer{build.Buffers[i], probe.Buffers[i]}, depth: depth + 1})
	}
	return sp
}

func (sp *splitter) drain(ctx context.Context, input exec.Stream, which int) error {
	return exec.Drain(ctx, input, func(ctx context.Context, worker, part int, batch *vector.Batch) error {
		return sp.add(ctx, worker, part, batch, which)
	})
}

func (sp *splitter) add(ctx context.Context, worker, part int, batch *vector.Batch, which int) error {
	defer work.Shed(ctx, &sp.keys[worker])
	values, err := sp.keys[worker].read(sp.spec, [...]*side{&sp.build, &sp.probe}[which], batch)
	if err != nil {
		return err
	}
	return sp.sides[which].Append(ctx, worker, part, batch, values[sp.strict:])
}

// finish writes out what the partitions have gathered, so that those that wait hold no memory.
func (sp *splitter) finish(ctx context.Context) error {
	var total int64
	for _, p := range sp.partitions {
		total += p.sides[buildSide].Rows()
	}
	for _, p := range sp.partitions {
		p.stuck = p.depth == exec.DeepestLevel || 4*p.sides[buildSide].Rows() > 3*total
		for _, buffer := range p.sides {
			if _, err := buffer.Stream().Next(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
