package query

import (
	"testing"

	"example.com/tablefs/internal/memory"
)

func TestResultsLeaveHalfOfTheSpareMemory(t *testing.T) {
	spare := memory.NewShare(100)
	first, second := &resultRoom{memory.Allowance{Share: spare}}, &resultRoom{memory.Allowance{Share: spare}}
	if !first.Cover(40) || second.Cover(11) || !second.Cover(10) || first.Cover(41) || !spare.TryReserve(50) {
		t.Errorf("of 100 bytes, results hold %d and %d", first.Covered(), second.Covered())
	}
}
