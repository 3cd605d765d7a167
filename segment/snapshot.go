package segment

import (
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
	state    *state
	segments func() []*Segment
	index    func() *index.Table
	stamp    func() Stamp
}

// Snapshot returns the table's latest version, whichever process committed it.
func (t *Table) Snapshot() (*Snapshot, error) {
	st, err := t.read()
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.snapshot; last != nil && (last.state == st || last.Version() == st.version && last.state.assumed+st.assumed == 0) {
		return last, nil
	}
	s := newSnapshot(t.store.budget, st)
	s.stamp = sync.OnceValue(func() Stamp { return s.makeStamp(t.id) })
	t.snapshot = s
	return s, nil
}

func newSnapshot(budget *memory.Budget, st *state) *Snapshot {
	s := &Snapshot{budget: budget, state: st}
	s.segments = sync.OnceValue(func() []*Segment { return items(st.segments) })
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

// Rows counts the rows of all segments.
func (s *Snapshot) Rows() int64 { return s.state.rows }

// Schema is empty until a load or a statement gives the table one.
func (s *Snapshot) Schema() types.Schema { return s.state.definition.Schema }

// Properties are those that were set, without defaults.
func (s *Snapshot) Properties() map[string]string { return s.state.definition.Properties }

// Settled is what earlier loads found out about how the table's files are written.
func (s *Snapshot) Settled() string { return s.state.definition.Settled }

// NextColumnID is an id that no column of the table has ever had.
func (s *Snapshot) NextColumnID() types.ColumnID { return s.state.definition.LastColumn + 1 }

// Segments lists the segments in load order.
func (s *Snapshot) Segments() []*Segment { return s.segments() }

// Segment returns nil if this version has no such segment.
func (s *Snapshot) Segment(id uint64) *Segment { return s.state.segment(id) }

// Index prunes the snapshot's segments. It numbers them as Segments does.
func (s *Snapshot) Index() *index.Table { return s.index() }

// Budget is the memory that work on the snapshot draws from.
func (s *Snapshot) Budget() *memory.Budget { return s.budget }

// Close ends one use of the snapshot. It has nothing to release, because
// committed files are never deleted.
func (s *Snapshot) Close() {}
