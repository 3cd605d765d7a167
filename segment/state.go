package segment

import (
	"slices"
	"time"

	"github.com/google/btree"

	"example.com/tablefs/segment/journal"
)

// state is what replaying a table's log gives. Copies share structure, so making
// one costs the same however large the table is.
type state struct {
	summary
	visible
	segments   *btree.BTreeG[*Segment] // by ID, which is load order; also those with no live load
	kept       *btree.BTreeG[*Kept]    // by area and name
	pending    []*record               // prepared and not yet decided; replaced, never changed in place
	assumed    uint64                  // how many of the versions are certain, but not in the log yet
	generation uint64
	records    int      // in this generation
	recent     []*entry // commits of this generation; earlier ones are in history files
	prepared   []uint32 // the hashed keys of this generation's transactions, in order
	aborted    []key    // in this generation
}

const treeDegree = 16

func (st *state) clone() *state {
	c := *st
	c.segments, c.kept, c.recent = st.segments.Clone(), st.kept.Clone(), slices.Clip(st.recent)
	c.prepared, c.aborted = slices.Clip(st.prepared), slices.Clip(st.aborted)
	return &c
}

func (st *state) checkpoint() *checkpoint {
	return &checkpoint{st.summary, st.visible, items(st.segments), items(st.kept), st.pending}
}

func items[T any](tree *btree.BTreeG[T]) []T {
	all := make([]T, 0, tree.Len())
	tree.Ascend(func(item T) bool {
		all = append(all, item)
		return true
	})
	return all
}

func (st *state) segment(id uint64) *Segment {
	segment, _ := st.segments.Get(&Segment{ID: id})
	return segment
}

func (st *state) findPending(id key) int {
	return slices.IndexFunc(st.pending, func(r *record) bool { return r.id == id })
}

// replay applies one record of the log to the table's state.
func (t *Table) replay(stored journal.Record) error {
	path := journal.Path(t.path(logDir), stored.Generation)
	if stored.Checkpoint {
		var p checkpoint
		if err := decode(path, stored.Meta, p.code); err != nil {
			return err
		}
		t.state, t.view = t.restore(&p, stored.Generation), nil
		return nil
	}
	r := new(record)
	if err := decode(path, stored.Meta, r.code); err != nil {
		return err
	}
	st := t.state
	switch i := st.findPending(r.id); {
	case r.kind == kindPrepare && i < 0 && r.change != nil:
		for _, segment := range r.change.add {
			segment.locate(t, stored)
		}
		st.pending, st.nextID = append(slices.Clip(st.pending), r), r.change.nextID
		st.prepared = append(st.prepared, r.id.hash())
	case r.kind == kindCommit && i >= 0:
		st.commit(st.take(i), r.time)
	case r.kind == kindAbort && i >= 0:
		if ch := st.take(i); st.nextID == ch.nextID {
			st.nextID = ch.firstID
		}
		st.aborted = append(st.aborted, r.id)
	default:
		return journal.Damaged(path, "the record that ends at byte %d does not follow from those before it", stored.End())
	}
	st.records++
	t.view = nil
	return nil
}

// restore builds the state of a checkpoint. It keeps the Segments that the table
// already has, and with them their cached footers and pages.
func (t *Table) restore(p *checkpoint, generation uint64) *state {
	st := &state{
		summary:    p.summary,
		visible:    p.visible,
		segments:   btree.NewG(treeDegree, (*Segment).before),
		kept:       btree.NewG(treeDegree, (*Kept).before),
		pending:    p.pending,
		generation: generation,
	}
	for _, segment := range p.segments {
		segment.table = t
		if t.state != nil {
			if known := t.state.segment(segment.ID); known != nil && known.key == segment.key && sameSides(known, segment) {
				segment = known
			}
		}
		st.segments.ReplaceOrInsert(segment)
	}
	for _, kept := range p.kept {
		st.kept.ReplaceOrInsert(kept)
	}
	for _, r := range p.pending {
		for _, segment := range r.change.add {
			segment.table = t
		}
	}
	return st
}

// take removes a prepared transaction from the pending ones.
func (st *state) take(i int) *change {
	ch := st.pending[i].change
	st.pending = slices.Delete(slices.Clone(st.pending), i, i+1)
	return ch
}

func (st *state) commit(ch *change, at time.Time) {
	if ch.altersTable() {
		st.version++
		if at.After(st.time) { // versions stay in order of time when the clock is set back
			st.time = at
		}
		at = st.time
	}
	e := &entry{
		Commit: Commit{Version: st.version, Time: at, Operation: ch.operation},
		alters: ch.altersTable(), loads: slices.Clone(ch.loads), spools: ch.spools,
	}
	if ch.definition != nil {
		e.definition, st.definition = st.definition, ch.definition
	}
	for i := range e.loads {
		e.loads[i].Version = st.version
	}
	if ch.swaps() {
		st.commitSwap(ch, e)
	} else {
		st.commitRows(ch, e)
	}
	st.floor = max(st.floor, ch.floor)
	st.commitSides(ch, e)
	st.rows += e.RowsAdded - e.RowsRemoved
	st.hadRows = st.hadRows || st.rows > 0
	for _, m := range ch.moves {
		st.move(m, at)
	}
	st.recent = append(st.recent, e)
}

func (st *state) commitRows(ch *change, e *entry) {
	if e.edit = ch.edit; e.edit != nil {
		st.visible, e.RowsAdded, e.RowsRemoved = st.after(e.edit), e.edit.shown, e.edit.hidden
	}
	if len(ch.add) == 0 {
		return
	}
	live := st.live.Clone()
	for _, prepared := range ch.add {
		st.segments.ReplaceOrInsert(prepared.addedIn(st.version))
		live.Add(prepared.Load)
		e.added, e.appended = append(e.added, prepared.key), append(e.appended, appended{prepared.Load, prepared.Rows})
		e.RowsAdded += prepared.Rows
	}
	st.live = packed(live)
}
