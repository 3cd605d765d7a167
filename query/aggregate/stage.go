package aggregate

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
)

// stage takes rows of keys and a value, and is then a stream of fewer rows of that form.
type stage interface {
	exec.Stream
	take(ctx context.Context, worker, part int, batch *vector.Batch) error
}

func newStage(env *exec.Env, keys []types.Type, f feed) stage {
	l := newLayout(append(slices.Clip(keys), f.source.typ))
	if f.stage == medianStage {
		return newMedians(env, l.columns[:l.origin()])
	}
	return distinct{newGroups(env, l, 0), make([]present, work.Cores())}
}

// distinct gives each pair of keys and value once, by grouping on both.
type distinct struct {
	*groups
	present []present // by worker
}

// present is the rows of a batch whose value is not null.
type present struct {
	rows    []uint32
	columns []*vector.Vector
}

// take leaves out nulls, which no function counts and which are slow as keys.
func (d distinct) take(ctx context.Context, worker, part int, batch *vector.Batch) error {
	r := rows{part: part, count: batch.Rows, keys: batch.Columns}
	if values := r.keys[len(r.keys)-1]; values.CountNulls() > 0 {
		p, n := &d.present[worker], 0
		p.rows = vector.Resize(p.rows, r.count)
		for i, null := range vector.Bits(values.Nulls) {
			p.rows[n] = uint32(i)
			n += 1 - int(null)
		}
		if n == 0 {
			return nil
		}
		defer work.Shed(ctx, p)
		if p.columns == nil {
			p.columns = newVectors(len(r.keys))
		}
		for c, column := range r.keys {
			p.columns[c].TakeCoded(column, p.rows[:n])
		}
		r.count, r.keys = n, p.columns
	}
	return d.add(ctx, worker, r)
}
