package table

import (
	"context"
	"time"

	"example.com/tablefs/segment"
)

// Table is a handle on a table. It holds nothing and needs no closing.
type Table struct {
	store  *Store
	stored *segment.Table
}

// Name is the table's present name.
func (t *Table) Name() string { return t.stored.Name() }

// Created is when the table was made.
func (t *Table) Created() time.Time { return t.stored.Listing.Created }

// ID is equal for all handles on one table, whatever it is renamed to.
type ID struct{ stored *segment.Table }

// ID identifies the table within this process.
func (t *Table) ID() ID { return ID{t.stored} }

// Is reports whether both handles are on one table.
func (t *Table) Is(other *Table) bool { return t.stored == other.stored }

// Snapshot returns the table as it is now; the caller closes it. A writer is
// told of success before its load commits, so this first waits, briefly, for
// loads that another process has just acknowledged. It never waits for one that is still running.
func (t *Table) Snapshot(ctx context.Context) (*segment.Snapshot, error) {
	if err := t.stored.Settle(ctx); err != nil {
		return nil, err
	}
	return t.stored.Snapshot()
}
