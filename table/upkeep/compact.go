package upkeep

import (
	"context"

	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
)

func compactor(s *engine.Store) compact.Compactor {
	return compact.Compactor{Store: s.Stored, PageRows: s.Intake.PageRows, BlockBytes: s.Intake.BlockBytes}
}

// Compact merges the table's segments.
func Compact(ctx context.Context, t *engine.Table, kind compact.Kind) error {
	return compactor(t.Store).Compact(ctx, t.Stored, kind)
}

// KeepCompact merges, until ctx ends, the small segments of the tables that this process commits to.
func KeepCompact(ctx context.Context, s *engine.Store) { compactor(s).Follow(ctx) }

// CompactDue does at once what KeepCompact would do.
func CompactDue(ctx context.Context, s *engine.Store) error { return compactor(s).CatchUp(ctx) }
