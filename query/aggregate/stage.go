package aggregate

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
)

// stage takes rows of keys and a value, and is then a stream of fewer rows of that form.
type stage interface {
	exec.Stream
	take(worker, part int, batch *vector.Batch) error
}

func newStage(env *exec.Env, keys []types.Type, f feed) stage {
	l := newLayout(append(slices.Clip(keys), f.source.typ))
	if f.stage == medianStage {
		return newMedians(env, l.columns[:l.origin()])
	}
	return distinct{newGroups(env, l, 0)}
}

// distinct gives each pair of keys and value once, by grouping on both.
type distinct struct{ *groups }

func (d distinct) take(worker, part int, batch *vector.Batch) error {
	return d.add(worker, rows{part: part, count: batch.Rows, keys: batch.Columns})
}
