package table

import (
	"example.com/tablefs/segment/inbox"
)

// Files returns the files that the table keeps without having loaded them.
func (t *Table) Files() inbox.Inbox { return inbox.Of(t.stored) }
