package sample

import (
	"slices"
	"testing"
)

func TestSpreadVisitsEachPlaceOnce(t *testing.T) {
	for n := range 70 {
		places := slices.Sorted(spread(n))
		if len(places) != n || len(slices.Compact(places)) != n || n > 0 && places[n-1] != n-1 {
			t.Errorf("of %d places it visits %v", n, places)
		}
	}
	if got := slices.Collect(spread(9))[:5]; !slices.Equal(got, []int{0, 8, 4, 2, 6}) {
		t.Errorf("it begins with %v", got)
	}
}
