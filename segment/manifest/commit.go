package manifest

import (
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/journal"
)

// Replay returns the state after a record of the log at path. It changes st, which is nil before the first checkpoint.
func Replay(st *State, stored journal.Record, path string) (*State, error) {
	if stored.Checkpoint {
		p := checkpoint{Format: stored.Format}
		if err := codec.Decode(path, stored.Meta, p.Code); err != nil {
			return st, err
		}
		return restore(&p, stored.Generation, st), nil
	}
	r := new(Record)
	if err := codec.Decode(path, stored.Meta, r.Code); err != nil {
		return st, err
	}
	switch i := st.FindPending(r.ID); {
	case r.Kind == KindPrepare && i < 0 && r.Change != nil:
		for _, segment := range r.Change.Add {
			segment.locate(stored)
		}
		st.Pending, st.NextID = append(slices.Clip(st.Pending), r), r.Change.nextID
		st.Prepared = append(st.Prepared, r.ID.hash())
	case r.Kind == KindCommit && i >= 0:
		st.Commit(st.take(i), r.Time)
	case r.Kind == KindAbort && i >= 0:
		if ch := st.take(i); st.NextID == ch.nextID {
			st.NextID = ch.firstID
		}
		st.Aborted = append(st.Aborted, r.ID)
	default:
		return st, journal.Damaged(path, "the record that ends at byte %d does not follow from those before it", stored.End())
	}
	st.Records++
	return st, nil
}

// Assuming returns a copy of the state in which some prepared transactions have committed.
func (st *State) Assuming(ids []Key) *State {
	next := st.Clone()
	for _, id := range ids {
		i := next.FindPending(id)
		at := next.Pending[i].Time
		next.Commit(next.take(i), at)
	}
	next.Assumed = next.Version - st.Version
	return next
}

// take removes a prepared transaction from the pending ones.
func (st *State) take(i int) *Change {
	ch := st.Pending[i].Change
	st.Pending = slices.Delete(slices.Clone(st.Pending), i, i+1)
	return ch
}

func (st *State) Commit(ch *Change, at time.Time) {
	if ch.altersTable() {
		st.Version++
		if at.After(st.Time) { // versions stay in order of time when the clock is set back
			st.Time = at
		}
		at = st.Time
	}
	e := &Entry{
		Commit: Commit{Version: st.Version, Time: at, Operation: ch.Operation},
		Alters: ch.altersTable(), Loads: slices.Clone(ch.Loads), Spools: ch.Spools,
	}
	if ch.Definition != nil {
		e.Definition, st.Definition = st.Definition, ch.Definition
	}
	for i := range e.Loads {
		e.Loads[i].Version = st.Version
	}
	if ch.Swaps() {
		st.commitSwap(ch, e)
	} else {
		st.commitRows(ch, e)
	}
	st.Floor = max(st.Floor, ch.floor)
	st.commitSides(ch, e)
	st.Rows += e.RowsAdded - e.RowsRemoved
	st.HadRows = st.HadRows || st.Rows > 0
	for _, m := range ch.Moves {
		st.move(m, at)
	}
	st.Recent = append(st.Recent, e)
}

func (st *State) commitRows(ch *Change, e *Entry) {
	if e.Edit = ch.edit; e.Edit != nil {
		st.Visible, e.RowsAdded, e.RowsRemoved = st.after(e.Edit), e.Edit.shown, e.Edit.hidden
	}
	if len(ch.Add) == 0 {
		return
	}
	live := st.Live.Clone()
	for _, prepared := range ch.Add {
		st.Segments.ReplaceOrInsert(prepared.addedIn(st.Version))
		live.Add(prepared.Load)
		e.Added, e.Appended = append(e.Added, prepared.Key), append(e.Appended, appended{prepared.Load, prepared.Rows})
		e.RowsAdded += prepared.Rows
	}
	st.Live = Packed(live)
}

func (st *State) commitSwap(ch *Change, e *Entry) {
	st.Layout++
	e.Layout = st.Layout
	dropped := new(Set)
	for _, id := range ch.retire.ToArray() {
		if s, ok := st.Segments.Delete(&Segment{ID: id}); ok {
			if dropped.Or(s.Loads()); !s.Inline() {
				e.Retired = append(e.Retired, s)
			}
		}
	}
	for _, s := range ch.Add {
		st.Segments.ReplaceOrInsert(s.addedIn(s.Version))
		e.Added = append(e.Added, s.Key)
	}
	st.Deleted = st.Deleted.edited(st.Deleted.Within(roaring64.AndNot(dropped, ch.needed)), nil)
	st.Records += int(count(ch.retire)) // they weigh on every replay until the next checkpoint
}

// commitSides gives segments their new side files, and takes away those that the
// definition has no use for. Either may have changed since the change was prepared.
func (st *State) commitSides(ch *Change, e *Entry) {
	for _, a := range ch.Attach {
		if !slices.Contains(e.Added, a.Side.Key) {
			e.Added = append(e.Added, a.Side.Key)
		}
		if s := st.Segment(a.Segment); s != nil && s.Key == a.Of && s.HoldsAny(st.Live) &&
			FindSide(s.Sides, a.Side.Name) == nil && st.Definition.wants(a.Side.Name) {
			st.Segments.ReplaceOrInsert(s.withSides(append(slices.Clip(s.Sides), a.Side)))
		}
	}
	affected := ch.Add
	if ch.Definition != nil {
		affected = Items(st.Segments)
	}
	wanted := map[string]bool{}
	unwanted := func(f *SideFile) bool {
		if _, known := wanted[f.Name]; !known {
			wanted[f.Name] = st.Definition.wants(f.Name)
		}
		return !wanted[f.Name]
	}
	for _, s := range affected {
		if slices.ContainsFunc(s.Sides, unwanted) {
			st.Segments.ReplaceOrInsert(st.Segment(s.ID).withSides(slices.DeleteFunc(slices.Clone(s.Sides), unwanted)))
		}
	}
}

func (st *State) move(m Move, at time.Time) {
	if m.From != nil {
		st.Kept.Delete(m.From)
	}
	if m.To == nil {
		return
	}
	if displaced, ok := st.Kept.ReplaceOrInsert(m.To); ok {
		st.Kept.ReplaceOrInsert(displaced.Removed(at))
	}
}
