package join

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/keys"
)

const (
	fanBits  = 4
	fanOut   = 1 << fanBits
	maxDepth = 64 / fanBits
)

const (
	buildSide = iota
	probeSide
)

// partition is the rows of both sides whose hashes agree in depth*fanBits bits.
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
	depth      int
	partitions []*partition
	workers    []dealer
}

type dealer struct {
	keys   keyReader
	hashes []uint64
	rows   [fanOut][]uint32
	dealt  [2]exec.Output
}

func newSplitter(s *spec, depth int) *splitter {
	sp := &splitter{spec: s, depth: depth, workers: make([]dealer, work.Cores())}
	for range fanOut {
		sides := [2]*exec.Buffer{exec.NewBuffer(s.env, s.build.needed).OnDisk(), exec.NewBuffer(s.env, s.probe.needed).OnDisk()}
		sp.partitions = append(sp.partitions, &partition{sides: sides, depth: depth + 1})
	}
	return sp
}

func (sp *splitter) drain(ctx context.Context, input exec.Stream, which int) error {
	return exec.Drain(ctx, input, func(worker, part int, batch *vector.Batch) error { return sp.add(worker, part, batch, which) })
}

func (sp *splitter) add(worker, part int, batch *vector.Batch, which int) error {
	d := &sp.workers[worker]
	from := [...]*side{&sp.build, &sp.probe}[which]
	values, err := d.keys.read(sp.spec, from, batch)
	if err != nil {
		return err
	}
	for i := range d.rows {
		d.rows[i] = d.rows[i][:0]
	}
	d.hashes = keys.Hash(d.hashes, values[sp.strict:], batch.Rows)
	for row, hash := range d.hashes {
		i := hash >> (sp.depth * fanBits) % fanOut
		d.rows[i] = append(d.rows[i], uint32(row))
	}
	for i, p := range sp.partitions {
		if err := p.sides[which].AppendPart(worker, part, d.dealt[which].Take(sp.env, from.needed, batch, d.rows[i])); err != nil {
			return err
		}
	}
	return nil
}

// finish writes out what the partitions have gathered, so that those that wait hold no memory.
func (sp *splitter) finish(ctx context.Context) error {
	var total int64
	for _, p := range sp.partitions {
		total += p.sides[buildSide].Rows()
	}
	for _, p := range sp.partitions {
		p.stuck = p.depth == maxDepth || 4*p.sides[buildSide].Rows() > 3*total
		for _, buffer := range p.sides {
			if _, err := buffer.Stream().Next(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
