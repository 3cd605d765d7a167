package table

import (
	"context"

	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/compact"
)

func (s *Store) compactor() compact.Compactor {
	return compact.Compactor{Store: s.stored, PageRows: s.intake.PageRows, BlockBytes: s.intake.BlockBytes}
}

// Compact merges the table's segments.
func (t *Table) Compact(ctx context.Context, kind compact.Kind) error {
	return t.store.compactor().Compact(ctx, t.stored, kind)
}

// KeepCompact merges, until ctx ends, the small segments of the tables that this process commits to.
func (s *Store) KeepCompact(ctx context.Context) { s.compactor().Follow(ctx) }

// CompactDue does at once what KeepCompact would do.
func (s *Store) CompactDue(ctx context.Context) error { return s.compactor().CatchUp(ctx) }

func (s *Store) runCompact(ctx context.Context, statement *syntax.Compact) error {
	t, err := s.Table(statement.Table)
	if err != nil {
		return err
	}
	if statement.Major {
		return t.Compact(ctx, compact.Major)
	}
	return t.Compact(ctx, compact.Minor)
}
