package statements

import (
	"context"
	"log/slog"
	"strings"

	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

func runCleanFiles(ctx context.Context, s *engine.Store, clean *syntax.CleanFiles) error {
	t, err := s.Table(clean.Table)
	if err == nil {
		_, err = upkeep.CleanTable(ctx, t, manifest.Retention)
	}
	return err
}

func runCompact(ctx context.Context, s *engine.Store, statement *syntax.Compact) error {
	t, err := s.Table(statement.Table)
	if err != nil {
		return err
	}
	if statement.Major {
		return upkeep.Compact(ctx, t, compact.Major)
	}
	return upkeep.Compact(ctx, t, compact.Minor)
}

func runPurge(ctx context.Context, s *engine.Store, purge *syntax.PurgeTable) error {
	t, err := s.Table(purge.Table)
	if err != nil {
		return err
	}
	unreached, err := upkeep.Purge(ctx, t)
	if err == nil {
		slog.Warn("purged, but other copies of the rows may remain", "table", t.Name(), "in", strings.Join(unreached, "; "))
	}
	return err
}
