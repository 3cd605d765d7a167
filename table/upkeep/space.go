package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"syscall"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
)

// A mount first cleans once it has had time to serve what it was started for.
const firstCleanDelay, cleanInterval = time.Minute, 10 * time.Minute

// CleanTable expires rows, and deletes for good what no retained version, open reader or running load
// needs, and the waiting and rejected files that were removed at least keepRemoved ago.
func CleanTable(ctx context.Context, t *engine.Table, keepRemoved time.Duration) (reclaim.Cleaned, error) {
	failure := expireRows(ctx, t)
	cleaned, err := reclaim.CleanTable(ctx, t.Stored, keepRemoved)
	return cleaned, errors.Join(failure, err, rewriteSparse(ctx, t))
}

// Clean cleans every table, and deletes the dropped ones whose retention has run out.
func Clean(ctx context.Context, s *engine.Store, keepRemoved time.Duration) (reclaim.Cleaned, error) {
	failure := eachTable(s, func(t *engine.Table) error { return reported(ctx, s, job.Expire, t.Name(), expireRows(ctx, t)) })
	cleaned, err := reclaim.Clean(ctx, s.Stored, keepRemoved)
	return cleaned, errors.Join(failure, reported(ctx, s, "clean-up", "", err),
		eachTable(s, func(t *engine.Table) error { return reported(ctx, s, job.Compact, t.Name(), rewriteSparse(ctx, t)) }))
}

func reported(ctx context.Context, s *engine.Store, work job.Kind, table string, err error) error {
	if err != nil && ctx.Err() == nil {
		s.Stored.Events().Failure(string(work), table, err)
	}
	return err
}

// eachTable goes on past a table that fails, and passes over those that are dropped meanwhile or cannot be read.
func eachTable(s *engine.Store, visit func(*engine.Table) error) error {
	names, err := s.Tables()
	for _, name := range names {
		if t, failure := s.Table(name); failure != nil {
			continue
		} else if _, failure := t.Stored.Read(); failure == nil {
			err = errors.Join(err, visit(t))
		}
	}
	return err
}

// rewriteSparse needs free space, unlike the rest of a clean-up, and so is no failure on a full disk.
func rewriteSparse(ctx context.Context, t *engine.Table) error {
	if err := Compact(ctx, t, compact.Sparse); !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, fault.NotFound) {
		return err
	}
	return nil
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
