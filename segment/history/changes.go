package history

import (
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
)

// Change is all that one version did.
type Change struct {
	manifest.Commit
	Loads                   []manifest.Load
	Added, Revived, Removed *manifest.Set // loads
	Deleted, Undeleted      []manifest.LoadRows
	Redefined               bool // the schema, properties or indexes changed

	withheld []manifest.Withheld
	restored uint64
}

func changeOf(e *manifest.Entry) Change {
	c := Change{Commit: e.Commit, Loads: e.Loads, Added: new(manifest.Set), Revived: new(manifest.Set), Removed: new(manifest.Set), Redefined: e.Definition != nil}
	for _, a := range e.Appended {
		c.Added.Add(a.Load)
	}
	if e.Edit != nil {
		c.Revived, c.Removed, c.Deleted, c.Undeleted = e.Edit.Revived, e.Edit.Removed, e.Edit.Deleted, e.Edit.Undeleted
		c.withheld, c.restored = e.Edit.Withheld, e.Edit.Restored
	}
	return c
}

// Displaced returns the loads that one of the change's loads took the place of:
// the one that it names, and those that the transaction removed as a whole.
func (c Change) Displaced(load uint64) []uint64 {
	displaced := c.Removed.Clone()
	for _, other := range c.Loads {
		if other.ID != load {
			displaced.Remove(other.Replaces)
		}
	}
	return displaced.ToArray()
}

// TakesBack reports whether the change is an undo or a restore.
func (c Change) TakesBack() bool {
	return c.Operation == manifest.UndoOperation || c.Operation == manifest.RestoreOperation
}

// WithheldFor returns the rows that wait for a load, given the changes since it was made.
// It passes over the changes that a restore took back.
func WithheldFor(load uint64, changes []Change) (waiting []manifest.Withheld) {
	for i := len(changes) - 1; i >= 0; i-- {
		c := changes[i]
		for _, w := range c.withheld {
			if w.For == load {
				waiting = append(waiting, w)
			}
		}
		for c.Operation == manifest.RestoreOperation && i > 0 && changes[i-1].Version > c.restored {
			i--
		}
	}
	return waiting
}

// Changes lists the versions after one, oldest first.
func Changes(table Source, after uint64) (changes []Change, err error) {
	h, err := table.History()
	if err != nil {
		return nil, err
	}
	err = h.WalkVersions(after, func(e *manifest.Entry) { changes = append(changes, changeOf(e)) })
	slices.Reverse(changes)
	return changes, err
}

// ChangeOf returns the transaction that recorded a load. If that changed nothing, its version is the one before it.
func ChangeOf(table Source, load uint64) (found Change, err error) {
	err = walkSource(table, func(a *manifest.Archive) bool { return a.Loads.Contains(load) }, func(e *manifest.Entry) bool {
		if slices.ContainsFunc(e.Loads, func(l manifest.Load) bool { return l.ID == load }) {
			found = changeOf(e)
		}
		return found.Loads == nil
	})
	if err == nil && found.Loads == nil {
		err = fault.NotFound.Errorf("the table has no load %d; loads.csv lists its loads", load)
	}
	return found, err
}
