package table

import (
	"context"
	"log/slog"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/sqlfilter/syntax"
)

// A mount first cleans once it has had time to serve what it was started for.
const firstCleanDelay, cleanInterval = time.Minute, 10 * time.Minute

// Clean deletes for good what no retained version, open reader or running load needs,
// and the waiting and rejected files that were removed at least keepRemoved ago.
func (t *Table) Clean(ctx context.Context, keepRemoved time.Duration) (reclaim.Cleaned, error) {
	return reclaim.CleanTable(ctx, t.stored, keepRemoved)
}

// Clean cleans every table, and deletes the dropped ones whose retention has run out.
func (s *Store) Clean(ctx context.Context, keepRemoved time.Duration) (reclaim.Cleaned, error) {
	return reclaim.Clean(ctx, s.stored, keepRemoved)
}

// KeepClean cleans the store from time to time until ctx ends, and logs what fails.
func (s *Store) KeepClean(ctx context.Context) {
	for wait := firstCleanDelay; !s.readOnly; wait = cleanInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if err := s.cleanAsDue(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("a clean-up did not finish; the next will try again", "error", err)
		}
	}
}

func (s *Store) cleanAsDue(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	defer idle.Stir()
	_, err = s.Clean(ctx, manifest.Retention)
	return err
}

func (s *Store) runCleanFiles(ctx context.Context, clean *syntax.CleanFiles) error {
	t, err := s.Table(clean.Table)
	if err == nil {
		_, err = t.Clean(ctx, manifest.Retention)
	}
	return err
}
