package segment

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Retention is how long a removed file is kept unless the user says otherwise.
const Retention = 30 * 24 * time.Hour

// The first batch of a clean-up fits in the log's reserve, and each frees the
// space to record a larger one.
const firstCleanBatch, lastCleanBatch = 8, 1024

// Cleaned counts the files that a clean-up deleted, and those too recent for it.
type Cleaned struct{ Files, Bytes, FilesLeft, BytesLeft int64 }

// Clean cleans every table, dropped ones too. One that fails does not stop the others.
func (s *Store) Clean(ctx context.Context, retention time.Duration) (total Cleaned, err error) {
	if err := s.refreshCatalog(); err != nil {
		return total, err
	}
	for _, t := range s.storedTables() {
		c, failure := t.Clean(ctx, retention)
		total = Cleaned{total.Files + c.Files, total.Bytes + c.Bytes, total.FilesLeft + c.FilesLeft, total.BytesLeft + c.BytesLeft}
		err = errors.Join(err, failure)
	}
	return total, err
}

// Clean deletes for good the waiting and rejected files that were removed at
// least retention ago. It works on a full disk.
func (t *Table) Clean(ctx context.Context, retention time.Duration) (c Cleaned, err error) {
	for size := firstCleanBatch; ; size = min(2*size, lastCleanBatch) {
		removed, err := t.Kept(AreaRemoved)
		if err != nil {
			return c, err
		}
		c.FilesLeft, c.BytesLeft = 0, 0
		due := slices.DeleteFunc(removed, func(k Kept) bool {
			recent := retention > 0 && time.Since(k.Time) < retention
			if recent {
				c.FilesLeft, c.BytesLeft = c.FilesLeft+1, c.BytesLeft+k.Size
			}
			return recent
		})
		if len(due) == 0 || ctx.Err() != nil {
			return c, ctx.Err()
		}
		due = due[:min(size, len(due))]
		if _, err := t.applyMove(ctx, Transaction{Operation: cleanOperation, discard: due}); err != nil {
			return c, err
		}
		for _, k := range due {
			c.Files, c.Bytes = c.Files+1, c.Bytes+k.Size
		}
	}
}
