// Package drops is the directories that take a table's files: incoming/, overwrite/ and rejected/.
package drops

import (
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// Shared is what these directories remember between requests, for all the tables of a mount.
type Shared struct {
	orphans    orphanedReasons
	folders    folders
	overwrites overwrites
}

// Incoming returns a table's incoming/.
func (s *Shared) Incoming(t *engine.Table) vfs.Dir { return &incomingDir{table: t, shared: s} }

// Overwrite returns a table's overwrite/.
func (s *Shared) Overwrite(t *engine.Table) vfs.Dir {
	return &incomingDir{table: t, shared: s, prefix: overwritePrefix, overwrites: true}
}

// Rejected returns a table's rejected/.
func (s *Shared) Rejected(t *engine.Table) vfs.Dir { return &rejectedDir{t, &s.orphans} }
