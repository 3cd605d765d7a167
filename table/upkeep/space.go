package upkeep

import (
	"context"
	"log/slog"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
)

// A mount first cleans once it has had time to serve what it was started for.
const firstCleanDelay, cleanInterval = time.Minute, 10 * time.Minute

// CleanTable deletes for good what no retained version, open reader or running load needs,
// and the waiting and rejected files that were removed at least keepRemoved ago.
func CleanTable(ctx context.Context, t *engine.Table, keepRemoved time.Duration) (reclaim.Cleaned, error) {
	return reclaim.CleanTable(ctx, t.Stored, keepRemoved)
}

// Clean cleans every table, and deletes the dropped ones whose retention has run out.
func Clean(ctx context.Context, s *engine.Store, keepRemoved time.Duration) (reclaim.Cleaned, error) {
	return reclaim.Clean(ctx, s.Stored, keepRemoved)
}

// KeepClean cleans the store from time to time until ctx ends, and logs what fails.
func KeepClean(ctx context.Context, s *engine.Store) {
	for wait := firstCleanDelay; !s.ReadOnly; wait = cleanInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if err := cleanAsDue(ctx, s); err != nil && ctx.Err() == nil {
			slog.Warn("a clean-up did not finish; the next will try again", "error", err)
		}
	}
}

func cleanAsDue(ctx context.Context, s *engine.Store) (err error) {
	defer fault.Recover(&err)
	defer idle.Stir()
	_, err = Clean(ctx, s, manifest.Retention)
	return err
}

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
