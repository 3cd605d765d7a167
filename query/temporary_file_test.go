package query

import (
	"os"
	"testing"

	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/spill"
)

func TestResultsLeaveHalfOfTheSpareMemory(t *testing.T) {
	budget := memory.NewBudget(100 << 20)
	spare := budget.Spare
	isFree := func(n int64) bool {
		free := spare.TryReserve(n)
		if free {
			spare.Release(n)
		}
		return free
	}
	var files []*temporaryFile
	for _, wantOnDisk := range []bool{false, true, true} {
		f := newTemporaryFile(budget, func() (spill.Scratch, error) { return os.CreateTemp(t.TempDir(), "") })
		for range 5 {
			if _, err := f.Write(make([]byte, 1<<20)); err != nil {
				t.Fatal(err)
			}
		}
		if files = append(files, f); f.OnDisk() != wantOnDisk || !isFree(6<<20) {
			t.Errorf("result %d: on disk is %v, and 6 MiB free is %v", len(files), f.OnDisk(), isFree(6<<20))
		}
	}
	for _, f := range files {
		f.Close()
	}
	if !isFree(spare.Limit()) {
		t.Error("closed results still hold memory")
	}
}
