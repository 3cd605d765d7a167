package segment

import (
	"slices"
	"sync"
	"time"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/memory"
)

// Snapshot is one version of a table. It never changes, and is shared: callers
// must not modify what its methods return.
type Snapshot struct {
	budget   *memory.Budget
	table    *Table
	state    *state
	segments func() []*Segment
	index    func() *index.Table
	stamp    func() Stamp
	hold     *hold // of this handle alone
	samples  *samples
	hidings  *sync.Map // *Segment to *hiding
}

// Snapshot returns the table's latest version, whichever process committed it.
// No process deletes its files until the caller closes it.
func (t *Table) Snapshot() (*Snapshot, error) {
	st, held, err := t.readHeld()
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.snapshot; last != nil && (last.state == st || last.Version() == st.version && last.Layout() == st.layout && last.Floor() == st.floor &&
		last.state.assumed+st.assumed == 0) {
		return last.heldBy(held), nil
	}
	t.snapshot = t.snapshotOf(st)
	return t.snapshot.heldBy(held), nil
}

func (t *Table) snapshotOf(st *state) *Snapshot {
	s := newSnapshot(t.store.budget, st)
	s.table, s.stamp = t, sync.OnceValue(func() Stamp { return s.makeStamp(t.id) })
	return s
}

func newSnapshot(budget *memory.Budget, st *state) *Snapshot {
	s := &Snapshot{budget: budget, state: st, hidings: new(sync.Map)}
	s.samples = &samples{of: s}
	s.segments = sync.OnceValue(func() []*Segment {
		return slices.DeleteFunc(items(st.segments), func(s *Segment) bool { return !s.holdsAny(st.live) })
	})
	s.index = sync.OnceValue(func() *index.Table {
		segments := s.segments()
		return index.NewTable(func(i int) ([]*format.File, error) { return segments[i].Files() }, len(segments), secondaryKinds(segments)...).
			WithCaching(index.NewCaching(s.budget.Cache(), s.Properties())).
			WithDictionaries(s.Properties(), s.budget)
	})
	return s
}

// Version counts the commits that changed rows, the schema or properties.
func (s *Snapshot) Version() uint64 { return s.state.version }

// loggedVersion leaves out assumed commits, whose numbers the log may yet give to others.
func (s *Snapshot) loggedVersion() uint64 { return s.state.version - s.state.assumed }

// Time is when the version was committed.
func (s *Snapshot) Time() time.Time { return s.state.time }

// Changed is when the table's name came to stand for this version: its commit, or a later rename.
func (s *Snapshot) Changed() time.Time {
	if named := s.table.named.Load(); named != nil && named.After(s.Time()) {
		return *named
	}
	return s.Time()
}

// Rows counts the rows that show.
func (s *Snapshot) Rows() int64 { return s.state.rows }

// Schema is empty until a load or a statement gives the table one.
func (s *Snapshot) Schema() types.Schema { return s.state.definition.Schema }

// Properties are those that were set, without defaults.
func (s *Snapshot) Properties() map[string]string { return s.state.definition.Properties }

// Settled is what earlier loads found out about how the table's files are written.
func (s *Snapshot) Settled() string { return s.state.definition.Settled }

// NextColumnID is an id that no column of the table has ever had.
func (s *Snapshot) NextColumnID() types.ColumnID { return s.state.definition.LastColumn + 1 }

// Segments lists the segments that hold a live load, in load order. Hidden says which of their rows do not show.
func (s *Snapshot) Segments() []*Segment { return s.segments() }

// AllSegments also lists those that only other versions read.
func (s *Snapshot) AllSegments() []*Segment { return items(s.state.segments) }

// SegmentOf returns the segment that holds a load, live or not, or nil.
func (s *Snapshot) SegmentOf(load uint64) (found *Segment) {
	s.state.segments.DescendLessOrEqual(&Segment{ID: load}, func(segment *Segment) bool {
		if segment.Load == load || segment.Compacted() && segment.loads.Contains(load) {
			found = segment
		}
		return false
	})
	return found
}

// HasLoad reports whether a load is live, even if all of its rows are deleted.
func (s *Snapshot) HasLoad(id uint64) bool { return s.state.live.Contains(id) }

// LiveLoads returns the loads that brought rows and have not been removed.
func (s *Snapshot) LiveLoads() *Set { return s.state.live }

// Deleted returns the ordinals of a load's deleted rows, or nil if there are none.
func (s *Snapshot) Deleted(load uint64) *Set { return s.state.deleted.of(load) }

// Floor is the oldest version that could be read when the snapshot was taken.
func (s *Snapshot) Floor() uint64 { return s.state.floor }

// Layout counts the swaps that the segments had been through.
func (s *Snapshot) Layout() uint64 { return s.state.layout }

// Index prunes the snapshot's segments. It numbers them as Segments does.
func (s *Snapshot) Index() *index.Table { return s.index() }

// Budget is the memory that work on the snapshot draws from.
func (s *Snapshot) Budget() *memory.Budget { return s.budget }

// Close lets clean-up have the files, after which no rows may be read, nor those
// of a snapshot derived from this one. Closing again does nothing.
func (s *Snapshot) Close() { s.hold.release() }
