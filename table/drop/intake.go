package drop

import (
	"slices"
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

// Intake holds what the drops of one process share. The zero value is ready.
type Intake struct {
	// PageRows and BlockBytes size the pages and blocklets of loads; 0 means the default.
	PageRows, BlockBytes int

	cleaning sync.WaitGroup
	indexes  sync.Map // *namesakes by namesakeKey
	streams  sync.Map // *streamQueue by *segment.Table

	mu   sync.Mutex
	open []*Drop
}

// Wait returns once the disk space of every finished drop has been freed.
func (in *Intake) Wait() { in.cleaning.Wait() }

// Arriving describes the files now being written to a table, oldest first.
func (in *Intake) Arriving(table *segment.Table) []manifest.Load {
	in.mu.Lock()
	defer in.mu.Unlock()
	var loads []manifest.Load
	for _, d := range in.open {
		if d.to.Table != table || d.area == manifest.AreaRemoved {
			continue
		}
		load := d.record()
		if holder := d.holder.Load(); holder != nil {
			load.Note = "unfinished: its writer has done, but " + *holder + " still has it open"
		}
		loads = append(loads, load)
	}
	return loads
}

func (in *Intake) admit(d *Drop) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.open) >= min(limits.OpenDrops, disk.Descriptors()/8) {
		return fault.Busy.Errorf("cannot take %q: %d files are already being written; close some first", d.name, len(in.open))
	}
	in.open = append(in.open, d)
	return nil
}

func (in *Intake) dismiss(d *Drop) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.open = slices.DeleteFunc(in.open, func(open *Drop) bool { return open == d })
}

// free closes a stage off the writer's path: deleting a large spool takes a
// good part of the time that loading it did.
func (in *Intake) free(stage *staging.Stage) { in.cleaning.Go(stage.Close) }
