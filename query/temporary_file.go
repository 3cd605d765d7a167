package query

import (
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/spill"
)

// temporaryFile holds a stored result: in spare memory if there is plenty, and otherwise on disk.
type temporaryFile struct {
	spill.File
	room memory.Allowance
}

func newTemporaryFile(budget *memory.Budget, scratch func() (spill.Scratch, error)) *temporaryFile {
	f := &temporaryFile{room: memory.Allowance{Share: budget.Spare, Free: smallResult}}
	f.Create, f.Fits = scratch, f.fits
	return f
}

// fits leaves half of the spare memory free, since a slow reader may keep a result for long.
func (f *temporaryFile) fits(bytes int64) bool {
	if bytes <= f.room.Covered() {
		return true
	}
	spare := f.room.Share
	if half := spare.Limit() / 2; bytes <= half && spare.TryReserve(half) {
		defer spare.Release(half)
		if f.room.Cover(bytes) {
			return true
		}
	}
	f.room.Release()
	return false
}

// Close frees the memory or the scratch space.
func (f *temporaryFile) Close() {
	f.File.Close()
	f.room.Release()
}
