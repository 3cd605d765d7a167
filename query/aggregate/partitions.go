package aggregate

import (
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/keys"
	"example.com/tablefs/query/plan"
)

const (
	partitionBits = 4
	fanOut        = 1 << partitionBits
	// deepestLevel is where a hash has no bits left by which to divide rows.
	deepestLevel = 64 / partitionBits
	// unreservedBytes is what a worker may hold when the budget has nothing to give.
	unreservedBytes = 256 << 10
)

// partitions divides rows by some bits of the hash of their keys, which are their first columns.
type partitions struct {
	keys, level int
	buffers     [fanOut]*exec.Buffer
	workers     []router
}

type router struct {
	hashes []uint64
	rows   [fanOut][]uint32
}

func newPartitions(env *exec.Env, columns []plan.Column, keys, level int) *partitions {
	p := &partitions{keys: keys, level: level, workers: make([]router, work.Cores())}
	for i := range p.buffers {
		p.buffers[i] = exec.NewBuffer(withSlots(env, columns), columns)
	}
	return p
}

// withSlots returns an Env for batches that have just some columns, numbered from 0.
func withSlots(env *exec.Env, columns []plan.Column) *exec.Env {
	own := *env
	own.Slots = len(columns)
	return &own
}

func (p *partitions) onDisk() *partitions {
	for _, buffer := range p.buffers {
		buffer.OnDisk()
	}
	return p
}

func (p *partitions) append(worker int, batch *vector.Batch) error {
	if p.keys == 0 {
		return p.buffers[0].Append(worker, batch)
	}
	r := &p.workers[worker]
	r.hashes = keys.Hash(r.hashes, batch.Columns[:p.keys], batch.Rows)
	for i := range r.rows {
		r.rows[i] = r.rows[i][:0]
	}
	for row, hash := range r.hashes {
		i := hash >> (p.level * partitionBits) % fanOut
		r.rows[i] = append(r.rows[i], uint32(row))
	}
	for i, rows := range r.rows {
		if err := p.buffers[i].AppendRows(worker, batch, rows); err != nil {
			return err
		}
	}
	return nil
}

func (p *partitions) close() {
	for _, buffer := range p.buffers {
		buffer.Close()
	}
}

// covers reports whether a worker may hold n bytes, and reserves them if so. One that is alone leaves no share to the others.
func covers(a *memory.Allowance, n int64, alone bool) bool {
	share := a.Share.Limit() * 3 / 4
	if !alone {
		share /= int64(work.Cores())
	}
	return n-a.Free <= share && a.Cover(n)
}
