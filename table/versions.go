package table

import (
	"slices"

	"example.com/tablefs/segment"
)

// History lists the commits that led to a snapshot of the table, oldest first.
func (t *Table) History(upTo *segment.Snapshot) ([]segment.Commit, error) {
	commits, err := t.stored.History()
	return slices.DeleteFunc(commits, func(c segment.Commit) bool { return c.Version > upTo.Version() }), err
}

// IsNamed reports whether the name led to this table at the last look at the catalog.
func (t *Table) IsNamed(name string) bool {
	_, dropped := t.stored.Dropped()
	return !dropped && t.Name() == name
}
