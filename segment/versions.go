package segment

import (
	"fmt"
	"slices"
	"time"

	"example.com/tablefs/internal/fault"
)

// ErrExpired means that rows are wanted which only versions below the table's floor showed.
var ErrExpired = fault.NotFound.Errorf("that part of the table's history is no longer kept; the retention property sets for how long it is")

func (st *state) requireRetained(version uint64) error {
	if version < st.floor {
		return fmt.Errorf("version %d is older than version %d: %w", version, st.floor, ErrExpired)
	}
	return nil
}

// walkVersions visits the commits that made the versions after one, newest first.
func (t *Table) walkVersions(st *state, after uint64, visit func(*entry)) error {
	if after >= st.version {
		return nil
	}
	return t.walk(st, nil, func(e *entry) bool {
		if e.alters {
			visit(e)
		}
		return !e.alters || e.Version > after+1
	})
}

// At returns an earlier version, read from today's segments.
func (t *Table) At(version uint64) (*Snapshot, error) {
	st, held, err := t.readHeld()
	if err != nil {
		return nil, err
	}
	past, err := t.rewind(st, version)
	if err != nil {
		held.release()
		return nil, err
	}
	return t.snapshotOf(past).heldBy(held), nil
}

func (t *Table) rewind(st *state, version uint64) (*state, error) {
	if version > st.version {
		return nil, fault.NotFound.Errorf("table %q has no version %d; its latest is %d", t.Name(), version, st.version)
	}
	if err := st.requireRetained(version); err != nil || version == st.version {
		return st, err
	}
	past := *st // its trees are shared, and only read
	past.version, past.time, past.live = version, t.created, st.live.Clone()
	past.assumed -= min(st.assumed, st.version-version)
	err := t.walkVersions(st, max(version, 1)-1, func(e *entry) {
		if e.Version == version {
			past.time = e.Time
			return
		}
		for _, a := range e.appended {
			past.live.Remove(a.load)
		}
		if e.edit != nil {
			past.visible = past.after(e.edit.reversed())
		}
		if e.definition != nil {
			past.definition = e.definition
		}
		past.rows += e.RowsRemoved - e.RowsAdded
	})
	return &past, err
}

// VersionAt returns the version that was the latest at some time, whether or not it is retained.
func (t *Table) VersionAt(at time.Time) (uint64, error) {
	st, err := t.read()
	if err != nil {
		return 0, err
	}
	return t.versionAt(st, at)
}

// Change is all that one version did.
type Change struct {
	Commit
	Loads                   []Load
	Added, Revived, Removed *Set // loads
	Deleted, Undeleted      []LoadRows
	Redefined               bool // the schema, properties or indexes changed

	withheld []Withheld
	restored uint64
}

func (e *entry) change() Change {
	c := Change{Commit: e.Commit, Loads: e.loads, Added: new(Set), Revived: new(Set), Removed: new(Set), Redefined: e.definition != nil}
	for _, a := range e.appended {
		c.Added.Add(a.load)
	}
	if e.edit != nil {
		c.Revived, c.Removed, c.Deleted, c.Undeleted = e.edit.revived, e.edit.removed, e.edit.deleted, e.edit.undeleted
		c.withheld, c.restored = e.edit.withheld, e.edit.restored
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

// Changes lists the versions after one, oldest first.
func (t *Table) Changes(after uint64) (changes []Change, err error) {
	st, err := t.read()
	if err != nil {
		return nil, err
	}
	err = t.walkVersions(st, after, func(e *entry) { changes = append(changes, e.change()) })
	slices.Reverse(changes)
	return changes, err
}

// Review visits every transaction, newest first, without holding them all.
func (t *Table) Review(visit func(Change)) error {
	return t.walkLatest(nil, func(e *entry) bool {
		visit(e.change())
		return true
	})
}

// ChangeOf returns the transaction that recorded a load. If that changed nothing, its version is the one before it.
func (t *Table) ChangeOf(load uint64) (found Change, err error) {
	err = t.walkLatest(func(a *archive) bool { return a.loads.Contains(load) }, func(e *entry) bool {
		if slices.ContainsFunc(e.loads, func(l Load) bool { return l.ID == load }) {
			found = e.change()
		}
		return found.Loads == nil
	})
	if err == nil && found.Loads == nil {
		err = fault.NotFound.Errorf("table %q has no load %d; loads.csv lists its loads", t.Name(), load)
	}
	return found, err
}

// Shown is the rows that a range of versions needs. No later version can need
// other rows of the same loads, provided that the range starts at the floor.
type Shown struct {
	Loads *Set // live in any of the versions

	gone           rowSets
	since, version uint64
}

// Shown covers the versions from one up to the latest.
func (t *Table) Shown(since uint64) (*Shown, error) {
	st, err := t.read()
	if err != nil {
		return nil, err
	}
	return t.shown(st, since)
}

func (t *Table) shown(st *state, since uint64) (*Shown, error) {
	s := &Shown{Loads: st.live.Clone(), gone: st.deleted, since: since, version: st.version}
	err := t.walkVersions(st, since, func(e *entry) {
		if e.edit != nil {
			s.Loads.Or(e.edit.removed)
			s.gone = s.gone.minus(e.edit.deleted)
		}
	})
	return s, err
}

// Gone returns the ordinals of a load that are deleted in all of the versions, or nil.
func (s *Shown) Gone(load uint64) *Set { return s.gone.of(load) }

// Has reports whether a row must be kept.
func (s *Shown) Has(load, ordinal uint64) bool {
	gone := s.Gone(load)
	return s.Loads.Contains(load) && (gone == nil || !gone.Contains(ordinal))
}

// Needs reports whether any of the versions has a load of the segment.
func (s *Shown) Needs(segment *Segment) bool { return segment.holdsAny(s.Loads) }

// rowsOf counts the rows to keep of some of its loads.
func (s *Shown) rowsOf(t *Table, loads *Set) (int64, error) {
	st, err := t.read()
	if err != nil {
		return 0, err
	}
	rows, err := t.loadedRows(st, loads)
	return rows - s.gone.within(loads).count(), err
}
