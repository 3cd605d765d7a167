package exec

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/keys"
)

const (
	partitionBits = 4
	// FanOut is how many ways Partitions divides rows.
	FanOut = 1 << partitionBits
	// DeepestLevel is where a hash has no bits left by which to divide rows.
	DeepestLevel = 64 / partitionBits
)

// Partitions divides rows by some bits of the hash of their keys. Each level takes
// other bits, so a partition that is too large can be divided again. It must be closed.
type Partitions struct {
	Buffers [FanOut]*Buffer
	level   int
	workers []router
}

type router struct {
	hashes []uint64
	rows   [FanOut][]uint32
	pieces Pieces
}

// NewPartitions returns empty partitions for some columns.
func NewPartitions(env *Env, columns []Column, level int) *Partitions {
	p := &Partitions{level: level, workers: make([]router, work.Cores())}
	for i := range p.Buffers {
		p.Buffers[i] = NewBuffer(env, columns)
	}
	return p
}

// OnDisk makes the partitions spill from their first row, and returns them.
func (p *Partitions) OnDisk() *Partitions {
	for _, buffer := range p.Buffers {
		buffer.OnDisk()
	}
	return p
}

// Append is Buffer.Append for rows that have the given keys.
func (p *Partitions) Append(ctx context.Context, worker, part int, batch *vector.Batch, keyValues []*vector.Vector) error {
	if len(keyValues) == 0 {
		return p.Buffers[0].Append(ctx, worker, part, batch)
	}
	r := &p.workers[worker]
	r.hashes = keys.Hash(r.hashes, keyValues, batch.Rows)
	hashes := r.hashes
	return r.pieces.EachOf(ctx, p.Buffers[0].columns, batch, func(piece *vector.Batch) error {
		for i := range r.rows {
			r.rows[i] = r.rows[i][:0]
		}
		for row, hash := range hashes[:piece.Rows] {
			i := hash >> (p.level * partitionBits) % FanOut
			r.rows[i] = append(r.rows[i], uint32(row))
		}
		hashes = hashes[piece.Rows:]
		for i, rows := range r.rows {
			if err := p.Buffers[i].add(worker, part, piece, rows, len(rows)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Close frees every partition.
func (p *Partitions) Close() {
	for _, buffer := range p.Buffers {
		buffer.Close()
	}
}
