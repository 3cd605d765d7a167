package manifest

import (
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// resolveEdit checks an edit against the table, and works out its exact effect. That
// holds until it commits, because no other edit of the same loads is prepared meanwhile.
func (r *Request) resolveEdit(h History, requested Edit) (*Edit, error) {
	e, st := &requested, h.State
	if err := e.requireApplicable(st, r.Judged); err != nil {
		return nil, err
	}
	e.Undeleted = st.Deleted.Among(e.Undeleted)
	e.Deleted = e.Deleted.minus(st.Deleted.Within(e.Revived).minus(e.Undeleted))
	switch {
	case r.Restore != nil:
		if err := h.requireRetained(r.Restore.Version); err != nil {
			return nil, err
		}
		target := r.Restore
		e.Restored = target.Version
		e.Removed, e.Revived = Packed(roaring64.AndNot(st.Live, target.Live)), Packed(roaring64.AndNot(target.Live, st.Live))
		e.Deleted, e.Undeleted = target.Deleted.Beyond(st.Deleted, anyLoad), st.Deleted.Beyond(target.Deleted, anyLoad)
	case r.Overwrite:
		e.Removed = st.Live
	}
	if e.bringsBack() && r.Restore == nil {
		if err := requireStored(h, e); err != nil {
			return nil, err
		}
	}
	return e, countRows(h, e)
}

// requireStored refuses to bring back rows that compaction or clean-up was free to drop.
func requireStored(h History, e *Edit) error {
	shown, err := h.Shown(h.State.Floor)
	if err != nil {
		return err
	}
	lost := roaring64.AndNot(e.Revived, shown.Loads)
	for _, l := range shown.Deleted.Among(e.Undeleted).Within(shown.Loads) {
		lost.Add(l.Load)
	}
	if !lost.IsEmpty() {
		return fmt.Errorf("cannot bring back rows of load %d: %w", lost.Minimum(), ErrExpired)
	}
	return nil
}

// countRows sets how many rows the edit shows and hides.
func countRows(h History, e *Edit) error {
	st := h.State
	staying := roaring64.AndNot(st.Live, e.Removed)
	e.shown, e.hidden = e.Undeleted.Within(staying).Count(), e.Deleted.Within(staying).Count()
	revived, err := h.LoadedRows(e.Revived)
	if err != nil {
		return err
	}
	e.shown += revived - st.Deleted.edited(e.Undeleted.Within(e.Revived), e.Deleted.Within(e.Revived)).CountIn(e.Revived)
	if staying.IsEmpty() {
		e.hidden = st.Rows
		return nil
	}
	removed, err := h.LoadedRows(e.Removed)
	e.hidden += removed - st.Deleted.CountIn(e.Removed)
	return err
}

func (e *Edit) requireApplicable(st, judged *State) error {
	for _, load := range e.Removed.ToArray() {
		if !st.Live.Contains(load) || judged != nil && !sameSet(judged.Deleted.Of(load), st.Deleted.Of(load)) {
			return fmt.Errorf("load %d was removed or changed meanwhile: %w", load, ErrConflict)
		}
	}
	if st.Live.Intersects(e.Revived) {
		return fmt.Errorf("a load to bring back is in the table already: %w", ErrConflict)
	}
	for _, l := range e.Deleted {
		before := st.Deleted.Of(l.Load)
		if !e.Revived.Contains(l.Load) && (!st.Live.Contains(l.Load) || before != nil && before.Intersects(l.Rows)) {
			return fmt.Errorf("rows of load %d were removed or changed meanwhile: %w", l.Load, ErrConflict)
		}
	}
	return nil
}
