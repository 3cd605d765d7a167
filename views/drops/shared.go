// Package drops is the directories that take a table's files: incoming/, overwrite/ and rejected/.
package drops

import (
	"context"
	"sync"

	"example.com/tablefs/internal/fault"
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

// overwrites remembers the last file that was sent to each table's overwrite/.
type overwrites struct {
	mu   sync.Mutex
	last map[engine.ID]overwrite
}

type overwrite struct {
	burst uint64
	name  string
}

// claim refuses the second file of `cp a.csv b.csv overwrite/`, which would silently replace the first.
func (all *overwrites) claim(ctx context.Context, t *engine.Table, name string) error {
	command := commandOf(ctx)
	if command == nil {
		return nil
	}
	next := overwrite{command.Burst(), name}
	all.mu.Lock()
	defer all.mu.Unlock()
	if first := all.last[t.ID()]; first.burst == next.burst && first.name != name {
		return fault.Denied.Errorf("%q would replace the rows of %q, which the same command has just sent to overwrite/; "+
			"to overwrite with several files, copy them into overwrite/NAME.part/ and rename that to NAME", name, first.name)
	}
	if all.last == nil {
		all.last = map[engine.ID]overwrite{}
	}
	all.last[t.ID()] = next
	return nil
}
