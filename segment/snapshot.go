package segment

import (
	"slices"
	"sync"
	"time"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/index/sample"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/textorder"
)

// Snapshot is one version of a table. It never changes, and is shared: callers
// must not modify what its methods return.
type Snapshot struct {
	table       *Table
	state       *manifest.State
	segments    func() []*manifest.Segment
	index       func() *index.Table
	fingerprint func() Fingerprint
	pin         *commitlog.Pin // of this handle alone
	samples     *sample.Table  // of the whole snapshot, also in one of a part
	hidings     *sync.Map      // *manifest.Segment to *manifest.Hiding
}

// Snapshot returns the table's latest version, whichever process committed it.
// No process deletes its files until the caller closes it.
func (t *Table) Snapshot() (*Snapshot, error) {
	st, pin, err := t.Log.ReadPinned(t.Read)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.snapshot; last != nil && (last.state == st || last.Version() == st.Version && last.Layout() == st.Layout && last.Floor() == st.Floor &&
		last.state.Assumed+st.Assumed == 0) {
		return last.pinnedBy(pin), nil
	}
	t.snapshot = newSnapshot(t, st)
	return t.snapshot.pinnedBy(pin), nil
}

func newSnapshot(t *Table, st *manifest.State) *Snapshot {
	s := &Snapshot{table: t, state: st, hidings: new(sync.Map)}
	s.fingerprint = sync.OnceValue(s.makeFingerprint)
	s.samples = &sample.Table{Index: s.Index, Cache: s.Budget().Cache(), Hidden: func(segment, file int) (*index.Hidden, error) {
		return s.Hidden(s.Segments()[segment], file)
	}}
	s.segments = sync.OnceValue(func() []*manifest.Segment {
		return slices.DeleteFunc(manifest.Items(st.Segments), func(s *manifest.Segment) bool { return !s.HoldsAny(st.Live) })
	})
	s.index = sync.OnceValue(func() *index.Table {
		segments := s.segments()
		return index.NewTable(func(i int) ([]*format.File, error) { return s.Files(segments[i]) }, len(segments), secondaryKinds(t, segments)...).
			WithCaching(index.NewCaching(s.Budget().Cache(), s.Properties())).
			WithDictionaries(s.Properties(), s.Budget())
	})
	return s
}

// Version counts the commits that changed rows, the schema or properties.
func (s *Snapshot) Version() uint64 { return s.state.Version }

// Time is when the version was committed.
func (s *Snapshot) Time() time.Time { return s.state.Time }

// Changed is when the table's name came to stand for this version: its commit, or a later rename.
func (s *Snapshot) Changed() time.Time {
	if named := s.table.Listing.Named(); named.After(s.Time()) {
		return named
	}
	return s.Time()
}

// Rows counts the rows that show.
func (s *Snapshot) Rows() int64 { return s.state.Rows }

// Schema is empty until a load or a statement gives the table one.
func (s *Snapshot) Schema() types.Schema { return s.state.Definition.Schema }

// Properties are those that were set, without defaults.
func (s *Snapshot) Properties() map[string]string { return s.state.Definition.Properties }

// Settled is what earlier loads found out about how the table's files are written.
func (s *Snapshot) Settled() string { return s.state.Definition.Settled }

// NextColumnID is an id that no column of the table has ever had.
func (s *Snapshot) NextColumnID() types.ColumnID { return s.state.Definition.LastColumn + 1 }

// Segments lists the segments that hold a live load, in load order. Hidden says which of their rows do not show.
func (s *Snapshot) Segments() []*manifest.Segment { return s.segments() }

// AllSegments also lists those that only other versions read.
func (s *Snapshot) AllSegments() []*manifest.Segment { return manifest.Items(s.state.Segments) }

// SegmentOf returns the segment that holds a load, live or not, or nil.
func (s *Snapshot) SegmentOf(load uint64) (found *manifest.Segment) {
	s.state.Segments.DescendLessOrEqual(&manifest.Segment{ID: load}, func(segment *manifest.Segment) bool {
		if segment.Load == load || segment.Compacted() && segment.CompactedLoads.Contains(load) {
			found = segment
		}
		return false
	})
	return found
}

// Files returns a segment's data files in row order. They are cached within the memory
// budget, hold no descriptor and need no closing.
func (s *Snapshot) Files(segment *manifest.Segment) ([]*format.File, error) {
	return segfile.Files(s.table.Dir, segment)
}

// Origins returns the identity of each row of a blocklet: its load, and its ordinal within that load.
func (s *Snapshot) Origins(segment *manifest.Segment, file, blocklet int) (loads, ordinals []int64, err error) {
	files, err := s.Files(segment)
	if err != nil {
		return nil, nil, err
	}
	rows := files[file].BlockletRows(blocklet)
	loads, ordinals = make([]int64, 0, rows), make([]int64, 0, rows)
	err = segfile.EachOrigin(files, segment, file, blocklet, nil, func(_ int64, pageLoads, pageOrdinals []int64) {
		loads, ordinals = append(loads, pageLoads...), append(ordinals, pageOrdinals...)
	})
	return loads, ordinals, err
}

// Sample returns some of the values that a text or nested column shows.
func (s *Snapshot) Sample(column types.Column) (*textorder.Sample, error) {
	return s.samples.Sample(column)
}

// History leads back from the version.
func (s *Snapshot) History() manifest.History { return s.table.Log.History(s.state) }

// HasLoad reports whether a load is live, even if all of its rows are deleted.
func (s *Snapshot) HasLoad(id uint64) bool { return s.state.Live.Contains(id) }

// LiveLoads returns the loads that brought rows and have not been removed.
func (s *Snapshot) LiveLoads() *manifest.Set { return s.state.Live }

// Deleted returns the ordinals of a load's deleted rows, or nil if there are none.
func (s *Snapshot) Deleted(load uint64) *manifest.Set { return s.state.Deleted.Of(load) }

// Floor is the oldest version that could be read when the snapshot was taken.
func (s *Snapshot) Floor() uint64 { return s.state.Floor }

// Layout counts the swaps that the segments had been through.
func (s *Snapshot) Layout() uint64 { return s.state.Layout }

// Index prunes the snapshot's segments. It numbers them as Segments does.
func (s *Snapshot) Index() *index.Table { return s.index() }

// Budget is the memory that work on the snapshot draws from.
func (s *Snapshot) Budget() *memory.Budget { return s.table.Dir.Budget }

// Close lets clean-up have the files, after which no rows may be read, nor those
// of a snapshot derived from this one. Closing again does nothing.
func (s *Snapshot) Close() { s.pin.Release() }

// Is reports whether two snapshots are handles on one state of one table.
func (s *Snapshot) Is(other *Snapshot) bool { return s.state == other.state }

// pinnedBy returns a handle on a shared snapshot, so that no user can close it for another.
func (s *Snapshot) pinnedBy(h *commitlog.Pin) *Snapshot {
	handle := *s
	handle.pin = h
	return &handle
}

// Indexes lists the table's secondary indexes in the order they were created.
func (s *Snapshot) Indexes() []manifest.Index { return s.state.Definition.Indexes }

// Retention is how long the table keeps a version after the next has replaced it.
func (s *Snapshot) Retention() time.Duration { return s.state.Definition.Retention() }

// At returns an earlier version, read from today's segments.
func (t *Table) At(version uint64) (*Snapshot, error) {
	st, pin, err := t.Log.ReadPinned(t.Read)
	if err != nil {
		return nil, err
	}
	var past *manifest.State
	if version > st.Version {
		err = fault.NotFound.Errorf("table %q has no version %d; its latest is %d", t.Name(), version, st.Version)
	} else {
		past, err = t.Log.History(st).Rewind(version)
	}
	if err != nil {
		pin.Release()
		return nil, err
	}
	return newSnapshot(t, past).pinnedBy(pin), nil
}
