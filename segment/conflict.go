package segment

import (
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

// blockedError names a prepared transaction whose outcome must be known first.
type blockedError struct{ by key }

func (e blockedError) Error() string { return "blocked by the transaction " + e.by.String() }

// admit decides whether a transaction can be prepared now. Those that are
// prepared together must be able to commit in any order, or abort.
func (t *Table) admit(st *state, tx Transaction, ch *change) error {
	wanted, err := tx.definition()
	if err != nil {
		return err
	}
	names := tx.reservedNames()
	ch.floor = min(tx.Floor, st.version)
	for _, other := range st.pending {
		if blocks(other.change, ch, wanted, names) || tx.Serial && other.change.edit != nil {
			return blockedError{other.id}
		}
	}
	if ch.definition = nil; wanted != nil && !wanted.equal(st.definition) {
		if !tx.Base.state.definition.equal(st.definition) || ch.swaps() {
			return ErrSchemaChanged
		}
		ch.definition = wanted
	}
	if tx.needsBase() && tx.Base.loggedVersion() != st.version {
		return ErrConflict
	}
	if tx.Serial {
		if err := t.requireOnlyAppendsSince(st, tx.Base); err != nil {
			return err
		}
	}
	if tx.Swap != nil {
		return st.admitSwap(tx.Swap, ch)
	}
	if ch.edit != nil {
		if ch.edit, err = t.resolveEdit(st, tx, *ch.edit); err != nil {
			return err
		}
	}
	for _, m := range ch.moves {
		if m.from != nil && !st.holds(m.from) {
			return fault.NotFound.Errorf("%s has been loaded, replaced or removed meanwhile", m.from.Name)
		}
	}
	return t.requireNotLoadedSince(st, tx.Judged, names)
}

// definition returns what the table's definition must be once tx has committed,
// or nil if tx does not depend on it.
func (tx *Transaction) definition() (*definition, error) {
	if tx.Base == nil {
		return nil, nil
	}
	if tx.Restore != nil {
		restored := *tx.Restore.state.definition
		restored.LastColumn, restored.encoded = max(restored.LastColumn, tx.Base.state.definition.LastColumn), ""
		return restored.with(tx.Schema, tx.Properties, tx.Settled)
	}
	indexed, err := tx.Base.state.definition.withIndexes(tx.Indexes)
	if err != nil {
		return nil, err
	}
	return indexed.with(tx.Schema, tx.Properties, tx.Settled)
}

func (tx *Transaction) reservedNames() map[family.Key]bool {
	if tx.Judged == nil {
		return nil
	}
	names := make(map[family.Key]bool, len(tx.Loads))
	for _, load := range tx.Loads {
		names[family.Parse(load.File).Key] = true
	}
	return names
}

// blocks reports whether the outcome of a prepared change must be known before ch can be admitted.
func blocks(prepared, ch *change, wanted *definition, names map[family.Key]bool) bool {
	dependsOnTable := wanted != nil || ch.altersTable()
	switch {
	case ch.swaps():
		return prepared.swaps() && prepared.retire.Intersects(ch.retire) || wanted != nil && prepared.definition != nil
	case prepared.floor > 0 && (ch.edit.bringsBack() || ch.exclusive && ch.edit != nil), ch.floor > 0 && prepared.edit.bringsBack():
		return true
	case prepared.exclusive && dependsOnTable, ch.exclusive && prepared.altersTable():
		return true
	case wanted != nil && prepared.definition != nil && !prepared.definition.equal(wanted):
		return true
	case prepared.edit != nil && ch.edit != nil && prepared.edit.loads().Intersects(ch.edit.loads()):
		return true
	case slices.ContainsFunc(prepared.moves, func(m move) bool { return slices.ContainsFunc(ch.moves, m.overlaps) }):
		return true
	}
	return loadsAny(prepared.loads, names)
}

func (t *Table) requireOnlyAppendsSince(st *state, base *Snapshot) error {
	edited := false
	err := t.walkVersions(st, base.loggedVersion(), func(e *entry) { edited = edited || e.edit != nil })
	if edited {
		return fmt.Errorf("rows were removed or changed meanwhile: %w", ErrConflict)
	}
	return err
}

func loadsAny(loads []Load, names map[family.Key]bool) bool {
	return len(names) > 0 && slices.ContainsFunc(loads, func(l Load) bool { return l.Status == Loaded && names[family.Parse(l.File).Key] })
}

func (t *Table) requireNotLoadedSince(st *state, judged *Snapshot, names map[family.Key]bool) error {
	if judged == nil || judged.loggedVersion() == st.version {
		return nil
	}
	loaded := false
	isLater := func(a *archive) bool { return a.lastVersion > judged.loggedVersion() }
	err := t.walk(st, isLater, func(e *entry) bool {
		later := e.Version > judged.loggedVersion()
		loaded = later && loadsAny(e.loads, names)
		return later && !loaded
	})
	if loaded {
		return fmt.Errorf("a file of the same name was loaded meanwhile: %w", ErrConflict)
	}
	return err
}
