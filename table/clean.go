package table

import (
	"context"
	"time"

	"example.com/tablefs/segment"
)

// Clean deletes for good the table's waiting and rejected files that were
// removed at least retention ago, and the data of dropped indexes.
func (t *Table) Clean(ctx context.Context, retention time.Duration) (segment.Cleaned, error) {
	return t.stored.Clean(ctx, retention)
}

// Clean cleans every table, dropped ones too.
func (s *Store) Clean(ctx context.Context, retention time.Duration) (segment.Cleaned, error) {
	return s.stored.Clean(ctx, retention)
}
