package aggregate

import (
	"maps"
	"slices"
	"testing"

	"example.com/tablefs/sqlfilter"
)

func TestExpressionsKnowEveryAggregatesName(t *testing.T) {
	if names := slices.Sorted(maps.Keys(functions)); !slices.Equal(names, sqlfilter.Aggregates) {
		t.Errorf("there are %q, but sqlfilter knows %q", names, sqlfilter.Aggregates)
	}
}
