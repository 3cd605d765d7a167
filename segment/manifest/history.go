package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"example.com/tablefs/internal/fault"
)

// History is a state and the commits that led to it.
type History struct {
	State    *State
	Archives Archives
	Created  time.Time // the time of version 0
}

// Archives holds the commits of the log's finished generations.
type Archives interface {
	Archive(generation uint64) (*Archive, error)
	Entries(*Archive) ([]*Entry, error)
}

// ErrExpired means that rows are wanted which only versions below the table's floor showed.
var ErrExpired = fault.NotFound.Errorf("that part of the table's history is no longer kept; the retention property sets for how long it is")

// Walk visits committed transactions, newest first, until visit returns false.
// It skips the archives that wanted turns down; nil wants all.
func (h History) Walk(wanted func(*Archive) bool, visit func(*Entry) bool) error {
	entries := h.State.Recent
	for generation := h.State.Generation - 1; ; generation-- {
		for _, e := range slices.Backward(entries) {
			if !visit(e) {
				return nil
			}
		}
		if generation == 0 {
			return nil
		}
		a, err := h.Archives.Archive(generation)
		if entries = nil; err == nil && (wanted == nil || wanted(a)) {
			entries, err = h.Archives.Entries(a)
		}
		if err != nil {
			return err
		}
	}
}

// WalkVersions visits the commits that made the versions after one, newest first.
func (h History) WalkVersions(after uint64, visit func(*Entry)) error {
	if after >= h.State.Version {
		return nil
	}
	return h.Walk(nil, func(e *Entry) bool {
		if e.Alters {
			visit(e)
		}
		return !e.Alters || e.Version > after+1
	})
}

// Rewind returns the state of a version that is not later than the present one.
func (h History) Rewind(version uint64) (*State, error) {
	if err := h.requireRetained(version); err != nil || version == h.State.Version {
		return h.State, err
	}
	past := *h.State // its trees are shared, and only read
	past.Version, past.Time, past.Live = version, h.Created, h.State.Live.Clone()
	past.Assumed -= min(h.State.Assumed, h.State.Version-version)
	err := h.WalkVersions(max(version, 1)-1, func(e *Entry) {
		if e.Version == version {
			past.Time = e.Time
			return
		}
		for _, a := range e.Appended {
			past.Live.Remove(a.Load)
		}
		if e.Edit != nil {
			past.Visible = past.after(e.Edit.reversed())
		}
		if e.Definition != nil {
			past.Definition = e.Definition
		}
		past.Rows += e.RowsRemoved - e.RowsAdded
	})
	return &past, err
}

// VersionAt is the version that was the latest at a time, or 0 before the first commit.
func (h History) VersionAt(at time.Time) (version uint64, err error) {
	switch {
	case !h.State.Time.After(at):
		return h.State.Version, nil
	case h.Created.After(at):
		return 0, nil
	}
	// Versions are in order of time, so a search finds the generations that need not be read.
	tooLate := 1 + sort.Search(int(h.State.Generation)-1, func(i int) bool {
		first, failure := h.firstVersionFrom(uint64(i) + 1)
		err = cmp.Or(err, failure)
		return first == nil || first.Time.After(at)
	})
	failure := h.Walk(func(a *Archive) bool { return a.Generation < uint64(tooLate) }, func(e *Entry) bool {
		if e.Alters && !e.Time.After(at) {
			version = e.Version
		}
		return version == 0
	})
	return version, cmp.Or(err, failure)
}

// firstVersionFrom returns the first commit that made a version, in or after a finished generation, or nil.
func (h History) firstVersionFrom(generation uint64) (*Entry, error) {
	for ; generation < h.State.Generation; generation++ {
		entries, err := h.Of(generation)
		if i := slices.IndexFunc(entries, func(e *Entry) bool { return e.Alters }); i >= 0 {
			return entries[i], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// Of returns the commits of one generation, oldest first.
func (h History) Of(generation uint64) ([]*Entry, error) {
	if generation == h.State.Generation {
		return h.State.Recent, nil
	}
	a, err := h.Archives.Archive(generation)
	if err != nil {
		return nil, err
	}
	return h.Archives.Entries(a)
}

// OldestRetained is the version that was the latest when the period of retention began.
func (h History) OldestRetained(now time.Time) (uint64, error) {
	retention := h.State.Definition.Retention()
	if retention == 0 {
		return h.State.Version, nil
	}
	return h.VersionAt(now.Add(-retention))
}

// LoadedRows counts the rows that some loads arrived with. For compacted ones it
// asks the history, so that checkpoints need hold nothing per load.
func (h History) LoadedRows(loads *Set) (rows int64, err error) {
	err = h.EachLoad(loads, func(_ uint64, arrived int64) { rows += arrived })
	return rows, err
}

// EachLoad is LoadedRows for one load at a time, in any order.
func (h History) EachLoad(loads *Set, visit func(load uint64, rows int64)) error {
	missing := new(Set)
	for _, load := range loads.ToArray() {
		if s := h.State.Segment(load); s != nil && !s.Compacted() {
			visit(load, s.Rows)
		} else {
			missing.Add(load)
		}
	}
	if missing.IsEmpty() {
		return nil
	}
	err := h.Walk(func(a *Archive) bool { return a.Loads.Intersects(missing) }, func(e *Entry) bool {
		for _, a := range e.Appended {
			if missing.CheckedRemove(a.Load) {
				visit(a.Load, a.rows)
			}
		}
		return !missing.IsEmpty()
	})
	if err == nil && !missing.IsEmpty() {
		err = fault.Internal.Errorf("the history has no load %d", missing.Minimum())
	}
	return err
}

func (h History) requireRetained(version uint64) error {
	if version < h.State.Floor {
		return fmt.Errorf("version %d is older than version %d: %w", version, h.State.Floor, ErrExpired)
	}
	return nil
}

// Forward visits committed transactions, oldest first.
func (h History) Forward(visit func(*Entry) error) error {
	for generation := uint64(1); generation <= h.State.Generation; generation++ {
		entries, err := h.Of(generation)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = visit(entries[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LastLoad is when rows last came into the table, other than by UPDATE, or zero.
func (h History) LastLoad() (last time.Time, err error) {
	var newest *Archive // which remembers the answer for the finished generations
	var known *time.Time
	err = h.Walk(func(a *Archive) bool {
		if newest == nil {
			newest, known = a, a.lastLoad.Load()
		}
		return known == nil
	}, func(e *Entry) bool {
		if len(e.Appended) > 0 && e.Operation != UpdateOperation {
			last = e.Time
		}
		return last.IsZero()
	})
	if known != nil {
		return *known, err
	} else if newest != nil && err == nil {
		newest.lastLoad.Store(&last)
	}
	return last, err
}
