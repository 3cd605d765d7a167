package segment

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// Stamp identifies a snapshot across processes and crashes. The version alone
// would not, since recovery may commit prepared transactions in another order.
type Stamp struct {
	Table      string `json:"table"`
	Version    uint64 `json:"version"`
	Definition string `json:"definition"`
	LastLoad   uint64 `json:"last_load"`
	Rows       int64  `json:"rows"`
	Digest     string `json:"digest"`
}

// Stamp is equal for two snapshots only if they have the same definition and rows.
func (s *Snapshot) Stamp() Stamp { return s.stamp() }

func (s *Snapshot) makeStamp(table key) Stamp {
	var last uint64
	if !s.state.live.IsEmpty() {
		last = s.state.live.Maximum()
	}
	return Stamp{table.String(), s.Version(), s.state.definition.encoded, last, s.Rows(), s.state.digest()}
}

// digest covers which rows show and not where they are stored, so compaction leaves it alone.
func (v visible) digest() string {
	hash := sha256.New()
	batch, record := make([]uint64, 256), []byte(nil)
	write := func(label uint64, s *Set) {
		hash.Write(binary.AppendUvarint(binary.AppendUvarint(record[:0], label), s.GetCardinality()))
		members, previous := s.ManyIterator(), uint64(0)
		for n := members.NextMany(batch); n > 0; n = members.NextMany(batch) {
			record = record[:0]
			for _, member := range batch[:n] {
				record, previous = binary.AppendUvarint(record, member-previous), member
			}
			hash.Write(record)
		}
	}
	write(0, v.live)
	for _, l := range v.deleted.within(v.live) {
		write(l.Load, l.Rows)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Appended returns a snapshot of just the rows that follow those of an earlier one.
// It fails if anything else has happened to the table since.
func (s *Snapshot) Appended(since Stamp) (*Snapshot, bool) {
	now, later := s.Stamp(), s.state.live.Clone()
	later.RemoveRange(0, since.LastLoad+1)
	earlier := visible{roaring64.AndNot(s.state.live, later), s.state.deleted}
	if now.Table != since.Table || now.Definition != since.Definition || earlier.digest() != since.Digest {
		return nil, false
	}
	now.Digest, now.Rows = "after "+since.Digest, now.Rows-since.Rows
	return s.part(now, visible{later, s.state.deleted}), true
}

// Only returns a snapshot of some loads, live or not, with the rows that have since
// been deleted. It fails with ErrExpired if any of their rows may no longer be stored.
// It is valid while s is open.
func (s *Snapshot) Only(loads *Set) (*Snapshot, error) {
	stamp, shown := Stamp{Table: s.table.id.String(), Version: s.Version(), Definition: s.state.definition.encoded}, visible{live: loads.Clone()}
	var kept *Shown
	var err error
	for _, load := range loads.ToArray() {
		segment := s.SegmentOf(load)
		mayLack := segment != nil && segment.Compacted() && s.Deleted(load) != nil
		if mayLack && kept == nil {
			if kept, err = s.table.shown(s.state, s.Floor()); err != nil {
				return nil, err
			}
		}
		if segment == nil || mayLack && kept.Gone(load) != nil {
			return nil, fmt.Errorf("cannot read all rows of load %d: %w", load, ErrExpired)
		}
	}
	if stamp.Rows, err = s.table.loadedRows(s.state, loads); err != nil {
		return nil, err
	}
	stamp.Digest = "only " + shown.digest()
	return s.part(stamp, shown), nil
}

// Remaining is like Only, but leaves out the rows that no version since the floor shows, and so never expires.
func (s *Snapshot) Remaining(loads *Set) (*Snapshot, error) {
	kept, err := s.table.shown(s.state, s.Floor())
	if err != nil {
		return nil, err
	}
	shown := visible{roaring64.And(loads, kept.Loads), kept.gone}
	rows, err := s.table.loadedRows(s.state, shown.live)
	if err != nil {
		return nil, err
	}
	return s.part(Stamp{
		Table: s.table.id.String(), Version: s.Version(), Definition: s.state.definition.encoded,
		Rows: rows - shown.deleted.within(shown.live).count(), Digest: "only " + shown.digest(),
	}, shown), nil
}

func (s *Snapshot) part(stamp Stamp, rows visible) *Snapshot {
	st := *s.state // its trees are shared, and only read
	st.visible, st.rows = rows, stamp.Rows
	part := newSnapshot(s.budget, &st)
	part.table, part.samples, part.stamp = s.table, s.samples, func() Stamp { return stamp }
	return part
}

// Describe returns the schema and the properties that the snapshot had.
func (s Stamp) Describe() (types.Schema, map[string]string, error) {
	var d definition
	if err := json.Unmarshal([]byte(s.Definition), &d); err != nil {
		return nil, nil, fault.Damaged.Errorf("cannot read the recorded definition of table %s: %w", s.Table, err)
	}
	return d.Schema, d.Properties, nil
}

func (s *Segment) before(other *Segment) bool { return s.ID < other.ID }
