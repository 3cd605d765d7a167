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
