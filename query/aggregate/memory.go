package aggregate

import (
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
)

// unreservedBytes is what a worker may hold when the budget has nothing to give.
const unreservedBytes = 256 << 10

// withSlots returns an Env for batches that have just some columns, numbered from 0.
func withSlots(env *exec.Env, columns []plan.Column) *exec.Env {
	own := *env
	own.Slots = len(columns)
	return &own
}

// covers reports whether a worker may hold n bytes, and reserves them if so. One that is alone leaves no share to the others.
func covers(a *memory.Allowance, n int64, alone bool) bool {
	share := a.Share.Limit() * 3 / 4
	if !alone {
		share /= int64(work.Cores())
	}
	return n-a.Free <= share && a.Cover(n)
}
