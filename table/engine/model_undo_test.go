package engine_test

import (
	"fmt"
	"testing"

	"example.com/tablefs/internal/stress"
)

// Few keys and many undos make long chains of rows that wait for each other.
func TestUndoOnFewKeysMatchesAPlainModel(t *testing.T) {
	operations := []func(*life) *move{
		(*life).load, (*life).load, (*life).load, (*life).load, (*life).load,
		(*life).undoAny, (*life).undoAny, (*life).undoAny, (*life).undoAny, (*life).undo, (*life).undo,
		(*life).restore, (*life).restore, (*life).restore,
		(*life).delete, (*life).update, (*life).overwrite, (*life).compact,
	}
	for seed := range uint64(stress.Pick(200, 3000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			l := newLife(t, 84*seed+1) // keyed, unsorted, small, and nothing expires
			l.keys = 1 + int(seed%3)
			for range 40 {
				if next := oneOf(l, operations...)(l); next != nil {
					l.perform(next)
					l.verifyRows(l.now, everyRow)
				}
			}
			l.check(l.store.Close())
		})
	}
}
