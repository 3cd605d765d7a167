package engine

import (
	"context"
	"os"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/drop"
)

// IsNamed reports whether the name led to this table at the last look at the catalog.
func (t *Table) IsNamed(name string) bool {
	_, dropped := t.Stored.Listing.Dropped()
	return !dropped && t.Name() == name
}

// Files returns the files that the table keeps without having loaded them.
func (t *Table) Files() inbox.Inbox { return inbox.Of(t.Stored) }

// Append adds CSV rows that have no header and are in the table's column order, all or none.
// They are durable and visible when it returns. Concurrent calls share a commit.
func (t *Table) Append(ctx context.Context, rows []byte) error {
	to, err := t.Destination(uint32(os.Getuid()), nil)
	if err != nil {
		return err
	}
	return to.Append(ctx, rows)
}

// NewAppender is like Append, for text that arrives in pieces.
func (t *Table) NewAppender() (*drop.Appender, error) {
	to, err := t.Destination(uint32(os.Getuid()), nil)
	if err != nil {
		return nil, err
	}
	return to.NewAppender(), nil
}

// Destination returns the way in for files that a user drops.
func (t *Table) Destination(uid uint32, with drop.Properties) (drop.Destination, error) {
	if t.Store.ReadOnly {
		return drop.Destination{}, fault.ReadOnly.Errorf("cannot load into %q: the store was opened read-only", t.Name())
	}
	return drop.Destination{Intake: &t.Store.Intake, Table: t.Stored, Sender: job.Origin{User: uid}, With: with}, with.Check()
}

// Table is a handle on a table. It holds nothing and needs no closing.
type Table struct {
	Store  *Store
	Stored *segment.Table
}

// Name is the table's present name.
func (t *Table) Name() string { return t.Stored.Name() }

// Created is when the table was made.
func (t *Table) Created() time.Time { return t.Stored.Listing.Created }

// ID is equal for all handles on one table, whatever it is renamed to.
type ID manifest.Key

// ID identifies the table within its store.
func (t *Table) ID() ID { return ID(t.Stored.Dir.ID) }

// Is reports whether both handles are on one table.
func (t *Table) Is(other *Table) bool { return t.Stored == other.Stored }

// Snapshot returns the table as it is now; the caller closes it. A writer is
// told of success before its load commits, so this first waits, briefly, for
// loads that another process has just acknowledged. It never waits for one that is still running.
func (t *Table) Snapshot(ctx context.Context) (*segment.Snapshot, error) {
	if err := t.Stored.Settle(ctx); err != nil {
		return nil, err
	}
	return t.Stored.Snapshot()
}

// What the store hands out, under names that spare callers from knowing its packages.
type (
	Snapshot = segment.Snapshot
	Load     = manifest.Load
	View     = catalog.View
	Kept     = manifest.Kept
	Area     = manifest.Area
	KeptFile = inbox.File
)

// The areas of kept files, and the end of a name that stands for the cause of a rejection.
const (
	AreaWaiting  = manifest.AreaWaiting
	AreaRejected = manifest.AreaRejected
	AreaRemoved  = manifest.AreaRemoved
	ErrorSuffix  = manifest.ErrorSuffix
)
