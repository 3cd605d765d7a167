package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/family"
)

var (
	// ErrSchemaChanged means that the schema or properties are no longer those of
	// the transaction's Base. Run its loads again on a new snapshot.
	ErrSchemaChanged = fault.Busy.Errorf("the table's schema changed meanwhile; try again")

	// ErrConflict means that another transaction changed what this one was decided
	// on. Its staged files are still good: decide again, and prepare again.
	ErrConflict = fault.Busy.Errorf("another transaction got there first; try again")
)

// BlockedError names a prepared transaction whose outcome must be known first.
type BlockedError struct{ By Key }

func (e BlockedError) Error() string { return "blocked by the transaction " + e.By.String() }

// Request is what a transaction relies on, and what it asks for that depends on the table's state.
type Request struct {
	Base       *State      // nil if it relies on no definition
	Definition *Definition // the table's once it has committed; nil without a Base
	Edit       *Edit       // as the caller put it, or nil
	Overwrite  bool        // the edit removes every load
	Restore    *State      // the edit goes back to this version
	Exclusive  bool        // the table must still be at Base
	Serial     bool        // likewise, but loads that only add rows may come between
	Judged     *State      // no file with the name of one of its loads may have loaded since
	Floor      uint64
	Inputs     []*Segment // of a swap
	Retained   *Shown     // by a swap
}

// Admit decides whether a change can be prepared now, and fits it to the table. Those that
// are prepared together must be able to commit in any order, or abort.
func (r *Request) Admit(h History, ch *Change) (err error) {
	st, names := h.State, r.reservedNames(ch)
	ch.floor, ch.edit, ch.exclusive = min(r.Floor, st.Version), r.Edit, r.Exclusive || r.Overwrite
	for _, other := range st.Pending {
		if blocks(other.Change, ch, r.Definition, names) || r.Serial && other.Change.edit != nil {
			return BlockedError{other.ID}
		}
	}
	if ch.Definition = nil; r.Definition != nil && !r.Definition.equal(st.Definition) {
		if !r.Base.Definition.equal(st.Definition) || ch.Swaps() {
			return ErrSchemaChanged
		}
		ch.Definition = r.Definition
	}
	if r.Exclusive && r.Base.LoggedVersion() != st.Version {
		return ErrConflict
	}
	if r.Serial {
		if err := requireOnlyAppendsSince(h, r.Base); err != nil {
			return err
		}
	}
	if ch.Swaps() {
		return r.admitSwap(st, ch)
	}
	if r.Edit != nil {
		if ch.edit, err = r.resolveEdit(h, *r.Edit); err != nil {
			return err
		}
	}
	for _, m := range ch.Moves {
		if m.From != nil && !st.Holds(m.From) {
			return fault.NotFound.Errorf("%s has been loaded, replaced or removed meanwhile", m.From.Name)
		}
	}
	return cmp.Or(requireNotLoadedSince(h, r.Judged, names), st.requireRoom(ch))
}

// MakesVersion reports whether the transaction could void another that is being decided.
func (r *Request) MakesVersion() bool { return r.Base != nil && r.Inputs == nil || r.Edit != nil }

func (r *Request) reservedNames(ch *Change) map[family.Key]bool {
	if r.Judged == nil {
		return nil
	}
	names := make(map[family.Key]bool, len(ch.Loads))
	for _, load := range ch.Loads {
		names[family.Parse(load.File).Key] = true
	}
	return names
}

// blocks reports whether the outcome of a prepared change must be known before ch can be admitted.
func blocks(prepared, ch *Change, wanted *Definition, names map[family.Key]bool) bool {
	dependsOnTable := wanted != nil || ch.altersTable()
	switch {
	case ch.Swaps():
		return prepared.Swaps() && prepared.retire.Intersects(ch.retire) || wanted != nil && prepared.Definition != nil
	case prepared.floor > 0 && (ch.edit.bringsBack() || ch.exclusive && ch.edit != nil), ch.floor > 0 && prepared.edit.bringsBack():
		return true
	case prepared.exclusive && dependsOnTable, ch.exclusive && prepared.altersTable():
		return true
	case wanted != nil && prepared.Definition != nil && !prepared.Definition.equal(wanted):
		return true
	case prepared.edit != nil && ch.edit != nil && prepared.edit.loads().Intersects(ch.edit.loads()):
		return true
	case slices.ContainsFunc(prepared.Moves, func(m Move) bool { return slices.ContainsFunc(ch.Moves, m.overlaps) }):
		return true
	}
	return loadsAny(prepared.Loads, names)
}

// DescribeSwap fills in the change of a swap, whose new segment it has if there is one.
func (r *Request) DescribeSwap(h History, ch *Change) error {
	if len(r.Inputs) == 0 {
		return fault.Internal.Errorf("a swap needs inputs")
	}
	ch.retire = new(Set)
	loads, oldest, newest := new(Set), r.Inputs[0].Version, uint64(0)
	for _, s := range r.Inputs {
		ch.retire.Add(s.ID)
		loads.Or(s.Loads())
		oldest, newest = min(oldest, s.Version), max(newest, s.Version, s.newest)
	}
	if ch.retire.RunOptimize(); r.Retained.version < newest {
		return fault.Internal.Errorf("the rows to keep were chosen before the segments existed")
	}
	loads.And(r.Retained.Loads)
	ch.needed = Packed(loads)
	var stored int64
	for _, s := range ch.Add {
		s.ID, s.CompactedLoads = ch.retire.Minimum(), loads
		s.Version, s.newest, stored = oldest, newest, s.Rows
	}
	rows, err := r.Retained.rowsOf(h, loads)
	if err == nil && stored < rows {
		return fault.Internal.Errorf("the swap would store %d rows where %d are needed", stored, rows)
	}
	return err
}

// admitSwap needs no more than that the inputs are still there, so nothing has to wait for a swap.
func (r *Request) admitSwap(st *State, ch *Change) error {
	if r.Retained.since > st.Floor {
		return fault.Internal.Errorf("the swap drops rows of version %d, which is retained", st.Floor)
	}
	for _, input := range r.Inputs {
		if s := st.Segment(input.ID); s == nil || s.Key != input.Key {
			return fmt.Errorf("segment %d is gone: %w", input.ID, ErrConflict)
		}
	}
	if len(ch.Add) == 0 {
		return nil
	}
	first, last := ch.retire.Minimum(), ch.retire.Maximum()
	for _, other := range st.Pending {
		if slices.ContainsFunc(other.Change.Add, func(s *Segment) bool { return first < s.ID && s.ID < last }) {
			return BlockedError{other.ID}
		}
	}
	adjacent := true
	st.Segments.AscendRange(&Segment{ID: first}, &Segment{ID: last}, func(s *Segment) bool {
		adjacent = ch.retire.Contains(s.ID)
		return adjacent
	})
	if !adjacent {
		return fmt.Errorf("a load lies between segments %d and %d: %w", first, last, ErrConflict)
	}
	return nil
}

func requireOnlyAppendsSince(h History, base *State) error {
	edited := false
	err := h.WalkVersions(base.LoggedVersion(), func(e *Entry) { edited = edited || e.Edit != nil })
	if edited {
		return fmt.Errorf("rows were removed or changed meanwhile: %w", ErrConflict)
	}
	return err
}

func loadsAny(loads []Load, names map[family.Key]bool) bool {
	return len(names) > 0 && slices.ContainsFunc(loads, func(l Load) bool { return l.Status == Loaded && names[family.Parse(l.File).Key] })
}

func requireNotLoadedSince(h History, judged *State, names map[family.Key]bool) error {
	if judged == nil || judged.LoggedVersion() == h.State.Version {
		return nil
	}
	loaded := false
	isLater := func(a *Archive) bool { return a.lastVersion > judged.LoggedVersion() }
	err := h.Walk(isLater, func(e *Entry) bool {
		later := e.Version > judged.LoggedVersion()
		loaded = later && loadsAny(e.Loads, names)
		return later && !loaded
	})
	if loaded {
		return fmt.Errorf("a file of the same name was loaded meanwhile: %w", ErrConflict)
	}
	return err
}
