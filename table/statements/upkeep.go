package statements

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"strings"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/property"
	"example.com/tablefs/table/saved"
	"example.com/tablefs/table/undo"
	"example.com/tablefs/table/upkeep"
)

func runRestore(ctx context.Context, s *engine.Store, restore *syntax.RestoreTable) error {
	return s.WithDefinitions(ctx, restore.Table, func(t *engine.Table) error {
		return t.Change(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
			earlier, err := engine.Retained(t, now, restore.Version)
			if err == nil {
				defer earlier.Close() // the transaction reads none of its files
				err = saved.RequireViewsSurvive(ctx, s, restore.Table, now, earlier.Schema())
			}
			if err != nil {
				return nil, fmt.Errorf("cannot restore: %w", err)
			}
			return segment.Restore{Base: now, To: earlier, Properties: restoredProperties(earlier, now)}, nil
		})
	})
}

func restoredProperties(earlier, now *segment.Snapshot) map[string]string {
	values := map[string]string{}
	maps.Copy(values, earlier.Properties())
	for _, name := range property.Lasting {
		delete(values, name)
		if value, set := now.Properties()[name]; set {
			values[name] = value
		}
	}
	return values
}

func runUndoLoad(ctx context.Context, s *engine.Store, statement *syntax.UndoLoad) error {
	t, err := s.Table(statement.Table)
	if err != nil {
		return err
	}
	err = t.Change(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		return undo.Plan(ctx, t, now, statement.Load)
	})
	if err != nil {
		return fmt.Errorf("cannot undo load %d of %q: %w", statement.Load, statement.Table, err)
	}
	return nil
}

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

func runKillQuery(ctx context.Context, s *engine.Store, kill *syntax.KillQuery) error {
	return s.Stored.Jobs().Kill(int64(kill.ID), access.UserOf(ctx))
}
