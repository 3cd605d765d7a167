package aggregate

import (
	"maps"
	"slices"
	"testing"

	"example.com/tablefs/sqlfilter/binding"
)

func TestExpressionsKnowEveryAggregatesName(t *testing.T) {
	if names := slices.Sorted(maps.Keys(functions)); !slices.Equal(names, binding.Aggregates) {
		t.Errorf("there are %q, but sqlfilter knows %q", names, binding.Aggregates)
	}
}
