package table

import (
	"slices"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

// History lists the commits that led to a snapshot of the table, oldest first.
func (t *Table) History(upTo *segment.Snapshot) ([]manifest.Commit, error) {
	commits, err := history.Commits(t.stored)
	return slices.DeleteFunc(commits, func(c manifest.Commit) bool { return c.Version > upTo.Version() }), err
}

// IsNamed reports whether the name led to this table at the last look at the catalog.
func (t *Table) IsNamed(name string) bool {
	_, dropped := t.stored.Listing.Dropped()
	return !dropped && t.Name() == name
}
