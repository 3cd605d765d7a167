package segment

import (
	"encoding/json"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
)

// Fingerprint identifies a snapshot across processes and crashes. The version alone
// would not, since recovery may commit prepared transactions in another order.
type Fingerprint struct {
	Table      string `json:"table"`
	Version    uint64 `json:"version"`
	Definition string `json:"definition"`
	LastLoad   uint64 `json:"last_load"`
	Rows       int64  `json:"rows"`
	Digest     string `json:"digest"`
}

// Fingerprint is equal for two snapshots only if they have the same definition and rows.
func (s *Snapshot) Fingerprint() Fingerprint { return s.fingerprint() }

func (s *Snapshot) makeFingerprint() Fingerprint {
	var last uint64
	if !s.state.Live.IsEmpty() {
		last = s.state.Live.Maximum()
	}
	return Fingerprint{s.table.Key(), s.Version(), s.state.Definition.Encoded, last, s.Rows(), s.state.Digest()}
}

// Appended returns a snapshot of just the rows that follow those of an earlier one.
// It fails if anything else has happened to the table since.
func (s *Snapshot) Appended(since Fingerprint) (*Snapshot, bool) {
	now, later := s.Fingerprint(), s.state.Live.Clone()
	later.RemoveRange(0, since.LastLoad+1)
	earlier := manifest.Visible{Live: roaring64.AndNot(s.state.Live, later), Deleted: s.state.Deleted}
	if now.Table != since.Table || now.Definition != since.Definition || earlier.Digest() != since.Digest {
		return nil, false
	}
	now.Digest, now.Rows = "after "+since.Digest, now.Rows-since.Rows
	return s.part(now, manifest.Visible{Live: later, Deleted: s.state.Deleted}), true
}

// Only returns a snapshot of some loads, live or not, with the rows that have since
// been deleted. It fails with ErrExpired if any of their rows may no longer be stored.
// It is valid while s is open.
func (s *Snapshot) Only(loads *manifest.Set) (*Snapshot, error) {
	id, shown := Fingerprint{Table: s.table.Key(), Version: s.Version(), Definition: s.state.Definition.Encoded}, manifest.Visible{Live: loads.Clone()}
	var kept *manifest.Shown
	var err error
	for _, load := range loads.ToArray() {
		segment := s.SegmentOf(load)
		mayLack := segment != nil && segment.Compacted() && s.Deleted(load) != nil
		if mayLack && kept == nil {
			if kept, err = s.History().Shown(s.Floor()); err != nil {
				return nil, err
			}
		}
		if segment == nil || mayLack && kept.Deleted.Of(load) != nil {
			return nil, fmt.Errorf("cannot read all rows of load %d: %w", load, manifest.ErrExpired)
		}
	}
	if id.Rows, err = s.History().LoadedRows(loads); err != nil {
		return nil, err
	}
	id.Digest = "only " + shown.Digest()
	return s.part(id, shown), nil
}

// Remaining is like Only, but leaves out the rows that no version since the floor shows, and so never expires.
func (s *Snapshot) Remaining(loads *manifest.Set) (*Snapshot, error) {
	kept, err := s.History().Shown(s.Floor())
	if err != nil {
		return nil, err
	}
	shown := manifest.Visible{Live: roaring64.And(loads, kept.Loads), Deleted: kept.Deleted}
	rows, err := s.History().LoadedRows(shown.Live)
	if err != nil {
		return nil, err
	}
	return s.part(Fingerprint{
		Table: s.table.Key(), Version: s.Version(), Definition: s.state.Definition.Encoded,
		Rows: rows - shown.Deleted.CountIn(shown.Live), Digest: "only " + shown.Digest(),
	}, shown), nil
}

// Split returns the rows that some live loads show, and a snapshot of the others, which is valid while s is open. It reads no rows.
func (s *Snapshot) Split(loads *manifest.Set) (rows manifest.RowSet, rest *Snapshot, err error) {
	id, rows := Fingerprint{Table: s.table.Key(), Version: s.Version(), Definition: s.state.Definition.Encoded, Rows: s.Rows()}, manifest.RowSet{}
	err = s.History().EachLoad(loads, func(load uint64, arrived int64) {
		shown := new(manifest.Set)
		if shown.AddRange(0, uint64(arrived)); s.Deleted(load) != nil {
			shown.AndNot(s.Deleted(load))
		}
		if !shown.IsEmpty() {
			rows[load], id.Rows = shown, id.Rows-int64(shown.GetCardinality())
		}
	})
	others := manifest.Visible{Live: roaring64.AndNot(s.state.Live, loads), Deleted: s.state.Deleted}
	id.Digest = "only " + others.Digest()
	return rows, s.part(id, others), err
}

func (s *Snapshot) part(id Fingerprint, rows manifest.Visible) *Snapshot {
	st := *s.state // its trees are shared, and only read
	st.Visible, st.Rows = rows, id.Rows
	part := newSnapshot(s.table, &st)
	part.samples, part.fingerprint = s.samples, func() Fingerprint { return id }
	return part
}

// Describe returns the schema and the properties that the snapshot had.
func (s Fingerprint) Describe() (types.Schema, map[string]string, error) {
	var d manifest.Definition
	if err := json.Unmarshal([]byte(s.Definition), &d); err != nil {
		return nil, nil, fault.Damaged.Errorf("cannot read the recorded definition of table %s: %w", s.Table, err)
	}
	return d.Schema, d.Properties, nil
}
