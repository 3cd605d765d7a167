package segment

import (
	"context"
	"errors"
	"time"
)

// Retention is how long a removed file is kept unless the user says otherwise.
const Retention = 30 * 24 * time.Hour

// The first batch of a clean-up fits in the log's reserve, and each frees the
// space to record a larger one.
const firstCleanBatch, lastCleanBatch = 8, 1024

// Cleaned counts the files that a clean-up deleted, and those too recent for it.
type Cleaned struct {
	Files, Bytes, FilesLeft, BytesLeft int64
	IndexFiles, IndexBytes             int64 // side files that no segment has any more
}

// Clean cleans every table, dropped ones too. One that fails does not stop the others.
func (s *Store) Clean(ctx context.Context, retention time.Duration) (total Cleaned, err error) {
	if err := s.refreshCatalog(); err != nil {
		return total, err
	}
	for _, t := range s.storedTables() {
		c, failure := t.Clean(ctx, retention)
		total = Cleaned{
			total.Files + c.Files, total.Bytes + c.Bytes, total.FilesLeft + c.FilesLeft, total.BytesLeft + c.BytesLeft,
			total.IndexFiles + c.IndexFiles, total.IndexBytes + c.IndexBytes,
		}
		err = errors.Join(err, failure)
	}
	return total, err
}

// Clean deletes for good the waiting and rejected files that were removed at
// least retention ago, and the data of dropped indexes. It works on a full disk.
func (t *Table) Clean(ctx context.Context, retention time.Duration) (c Cleaned, err error) {
	if err := t.cleanSides(&c); err != nil {
		return c, err
	}
	removed, err := t.Kept(AreaRemoved)
	if err != nil {
		return c, err
	}
	var due []Kept
	for _, k := range removed {
		if retention > 0 && time.Since(k.Time) < retention {
			c.FilesLeft, c.BytesLeft = c.FilesLeft+1, c.BytesLeft+k.Size
		} else {
			due = append(due, k)
		}
	}
	for size := firstCleanBatch; len(due) > 0; size = min(2*size, lastCleanBatch) {
		if err := ctx.Err(); err != nil {
			return c, err
		}
		batch := due[:min(size, len(due))]
		if _, err := t.applyMove(ctx, Transaction{Operation: cleanOperation, discard: batch}); err != nil {
			return c, err
		}
		for _, k := range batch {
			c.Files, c.Bytes = c.Files+1, c.Bytes+k.Size
		}
		due = due[len(batch):]
	}
	return c, nil
}
