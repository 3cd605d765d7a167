package segment

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"

	"github.com/google/btree"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

// Stamp identifies a snapshot across processes and crashes. The version alone
// would not, since recovery may commit prepared transactions in another order.
type Stamp struct {
	Table      string `json:"table"`
	Version    uint64 `json:"version"`
	Definition string `json:"definition"`
	Segments   int    `json:"segments"`
	Digest     string `json:"digest"`
}

// Stamp is equal for two snapshots only if they have the same definition and rows.
func (s *Snapshot) Stamp() Stamp { return s.stamp() }

func (s *Snapshot) makeStamp(table key) Stamp {
	return Stamp{table.String(), s.Version(), s.state.definition.encoded, len(s.Segments()), digest(s.Segments())}
}

// digest must cover everything that decides which rows the segments give.
func digest(segments []*Segment) string {
	hash := sha256.New()
	var record []byte
	for _, s := range segments {
		record = record[:0]
		for _, field := range [...]uint64{uint64(s.key.owner), s.key.serial, s.Load, uint64(s.Rows)} {
			record = binary.LittleEndian.AppendUint64(record, field)
		}
		hash.Write(record)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Appended returns a snapshot of just the rows that follow those of an earlier one.
// It fails if anything else has happened to the table since.
func (s *Snapshot) Appended(since Stamp) (*Snapshot, bool) {
	now, segments := s.Stamp(), s.Segments()
	if now.Table != since.Table || now.Definition != since.Definition || since.Segments < 0 ||
		since.Segments > len(segments) || digest(segments[:since.Segments]) != since.Digest {
		return nil, false
	}
	now.Digest = "after " + since.Digest
	return partial(s.budget, now, s.state.definition, segments[since.Segments:]), true
}

// Outline returns a snapshot with this stamp and its definition, but no rows. It serves to bind a query, not to run it.
func (s Stamp) Outline(budget *memory.Budget) (*Snapshot, error) {
	d := &definition{encoded: s.Definition}
	if err := json.Unmarshal([]byte(s.Definition), d); err != nil {
		return nil, fault.Damaged.Errorf("cannot read the recorded definition of table %s: %w", s.Table, err)
	}
	return partial(budget, s, d, nil), nil
}

func partial(budget *memory.Budget, stamp Stamp, d *definition, segments []*Segment) *Snapshot {
	st := &state{summary: summary{version: stamp.Version, definition: d}, segments: btree.NewG(treeDegree, (*Segment).before)}
	for _, segment := range segments {
		st.segments.ReplaceOrInsert(segment)
		st.rows += segment.Rows
	}
	s := newSnapshot(budget, st)
	s.stamp = func() Stamp { return stamp }
	return s
}

func (s *Segment) before(other *Segment) bool { return s.ID < other.ID }
