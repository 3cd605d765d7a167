package segment

import (
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/internal/fault"
)

// visible is the logical state: which rows a version shows, wherever they are stored.
// Its sets are replaced, never changed in place.
type visible struct {
	live    *Set    // loads
	deleted rowSets // also of loads that are not live, which may come back
}

func (v *visible) code(c *coder) {
	c.set(&v.live)
	v.deleted.code(c)
}

// edit is what a transaction does to the rows of earlier loads. It lists only
// what really changes, so it can be reversed.
type edit struct {
	removed, revived   *Set
	deleted, undeleted rowSets
	shown, hidden      int64 // rows

	withheld []Withheld // by an undo
	restored uint64     // the version that a restore went back to
}

func (e *edit) code(c *coder) {
	c.set(&e.removed)
	c.set(&e.revived)
	e.deleted.code(c)
	e.undeleted.code(c)
	number(c, &e.shown)
	number(c, &e.hidden)
	list(c, &e.withheld, (*Withheld).code)
	number(c, &e.restored)
}

func (e *edit) reversed() *edit {
	return &edit{removed: e.revived, revived: e.removed, deleted: e.undeleted, undeleted: e.deleted, shown: e.hidden, hidden: e.shown}
}

func (v visible) after(e *edit) visible {
	live := roaring64.AndNot(v.live, e.removed)
	live.Or(e.revived)
	return visible{packed(live), v.deleted.minus(e.undeleted).plus(e.deleted)}
}

func (e *edit) bringsBack() bool { return e != nil && (!e.revived.IsEmpty() || len(e.undeleted) > 0) }

// loads returns those that the edit touches.
func (e *edit) loads() *Set {
	loads := roaring64.Or(e.removed, e.revived)
	for _, sets := range []rowSets{e.deleted, e.undeleted} {
		for _, l := range sets {
			loads.Add(l.Load)
		}
	}
	return loads
}

// requestedEdit is the edit as the caller put it, or nil. resolveEdit fits it to the table.
func (tx *Transaction) requestedEdit() *edit {
	if len(tx.Remove)+len(tx.Revive)+len(tx.Delete)+len(tx.Undelete) == 0 && !tx.Overwrite && tx.Restore == nil {
		return nil
	}
	return &edit{
		removed: packed(roaring64.BitmapOf(tx.Remove...)), revived: packed(roaring64.BitmapOf(tx.Revive...)),
		deleted: rowSets(nil).plus(tx.Delete), undeleted: rowSets(nil).plus(tx.Undelete), withheld: tx.Withheld,
	}
}

// resolveEdit checks an edit against the table, and works out its exact effect. That
// holds until it commits, because no other edit of the same loads is prepared meanwhile.
func (t *Table) resolveEdit(st *state, tx Transaction, requested edit) (*edit, error) {
	e := &requested
	if err := e.requireApplicable(st, tx.Judged); err != nil {
		return nil, err
	}
	e.undeleted = e.undeleted.common(st.deleted)
	e.deleted = e.deleted.minus(st.deleted.within(e.revived).minus(e.undeleted))
	switch {
	case tx.Restore != nil:
		if err := st.requireRetained(tx.Restore.Version()); err != nil {
			return nil, err
		}
		target := tx.Restore.state
		e.restored = target.version
		e.removed, e.revived = packed(roaring64.AndNot(st.live, target.live)), packed(roaring64.AndNot(target.live, st.live))
		e.deleted, e.undeleted = target.deleted.minus(st.deleted), st.deleted.minus(target.deleted)
	case tx.Overwrite:
		e.removed = st.live
	}
	if e.bringsBack() && tx.Restore == nil {
		if err := t.requireStored(st, e); err != nil {
			return nil, err
		}
	}
	return e, t.countRows(st, e)
}

func (e *edit) requireApplicable(st *state, judged *Snapshot) error {
	for _, load := range e.removed.ToArray() {
		if !st.live.Contains(load) || judged != nil && !sameSet(judged.Deleted(load), st.deleted.of(load)) {
			return fmt.Errorf("load %d was removed or changed meanwhile: %w", load, ErrConflict)
		}
	}
	if st.live.Intersects(e.revived) {
		return fmt.Errorf("a load to bring back is in the table already: %w", ErrConflict)
	}
	for _, l := range e.deleted {
		before := st.deleted.of(l.Load)
		if !e.revived.Contains(l.Load) && (!st.live.Contains(l.Load) || before != nil && before.Intersects(l.Rows)) {
			return fmt.Errorf("rows of load %d were removed or changed meanwhile: %w", l.Load, ErrConflict)
		}
	}
	return nil
}

// requireStored refuses to bring back rows that compaction or clean-up was free to drop.
func (t *Table) requireStored(st *state, e *edit) error {
	shown, err := t.shown(st, st.floor)
	if err != nil {
		return err
	}
	lost := roaring64.AndNot(e.revived, shown.Loads)
	for _, l := range e.undeleted.common(shown.gone).within(shown.Loads) {
		lost.Add(l.Load)
	}
	if !lost.IsEmpty() {
		return fmt.Errorf("cannot bring back rows of load %d: %w", lost.Minimum(), ErrExpired)
	}
	return nil
}

// countRows sets how many rows the edit shows and hides.
func (t *Table) countRows(st *state, e *edit) error {
	next := st.after(e)
	staying := roaring64.AndNot(st.live, e.removed)
	e.shown, e.hidden = e.undeleted.within(staying).count(), e.deleted.within(staying).count()
	revived, err := t.loadedRows(st, e.revived)
	if err != nil {
		return err
	}
	e.shown += revived - next.deleted.within(e.revived).count()
	if staying.IsEmpty() {
		e.hidden = st.rows
		return nil
	}
	removed, err := t.loadedRows(st, e.removed)
	e.hidden += removed - st.deleted.within(e.removed).count()
	return err
}

// loadedRows counts the rows that some loads arrived with. For compacted ones it
// asks the history, so that checkpoints need hold nothing per load.
func (t *Table) loadedRows(st *state, loads *Set) (rows int64, err error) {
	missing := new(Set)
	for _, load := range loads.ToArray() {
		if s := st.segment(load); s != nil && !s.Compacted() {
			rows += s.Rows
		} else {
			missing.Add(load)
		}
	}
	if missing.IsEmpty() {
		return rows, nil
	}
	err = t.walk(st, func(a *archive) bool { return a.loads.Intersects(missing) }, func(e *entry) bool {
		for _, a := range e.appended {
			if missing.CheckedRemove(a.load) {
				rows += a.rows
			}
		}
		return !missing.IsEmpty()
	})
	if err == nil && !missing.IsEmpty() {
		err = fault.Internal.Errorf("the history has no load %d", missing.Minimum())
	}
	return rows, err
}
