package manifest

import (
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment/internal/codec"
)

// Operations that give space back, and so may use a log's reserve.
const (
	RemoveOperation = "remove"
	CleanOperation  = "clean"
)

// RecordKind is the first field of each record that follows a checkpoint.
type RecordKind uint8

const (
	KindPrepare RecordKind = iota + 1
	KindCommit
	KindAbort
)

// DecisionBytes is more than a commit or abort record takes in the log.
const DecisionBytes = 128

// Record is an entry of a table's log.
type Record struct {
	Kind   RecordKind
	ID     Key
	Time   time.Time
	Change *Change // of a prepare record
}

func (r *Record) Code(c *codec.Coder) {
	codec.Number(c, &r.Kind)
	r.ID.Code(c)
	c.Time(&r.Time)
	codec.Optional(c, &r.Change, (*Change).code)
}

// Change is all that a transaction will do. It has no effect until it commits.
type Change struct {
	Operation  string
	Definition *Definition // nil if unchanged
	Loads      []Load
	Add        []*Segment
	Attach     []Attachment
	edit       *Edit // nil if it leaves the rows of earlier loads alone
	retire     *Set  // the ids of the segments that a swap takes out; Add replaces them
	needed     *Set  // those of their loads that retained versions have
	floor      uint64
	exclusive  bool // no other transaction is prepared at the same time
	Moves      []Move
	Spools     []Key // spools and kept files that were loaded, and can be deleted
	firstID    uint64
	nextID     uint64 // the transaction has the ids from firstID up to this one
}

func (ch *Change) code(c *codec.Coder) {
	codec.Text(c, &ch.Operation)
	codec.Optional(c, &ch.Definition, (*Definition).code)
	codec.List(c, &ch.Loads, (*Load).code)
	codec.Pointers(c, &ch.Add, (*Segment).code)
	codec.List(c, &ch.Attach, (*Attachment).code)
	codec.Optional(c, &ch.edit, (*Edit).code)
	c.Set(&ch.retire)
	c.Set(&ch.needed)
	codec.Number(c, &ch.floor)
	c.Flag(&ch.exclusive)
	codec.List(c, &ch.Moves, (*Move).code)
	codec.List(c, &ch.Spools, (*Key).Code)
	codec.Number(c, &ch.firstID)
	codec.Number(c, &ch.nextID)
}

// Number gives the loads their IDs, and rejected files their names. Until then a
// segment's Load is the position of its load in the transaction.
func (ch *Change) Number(st *State) {
	ch.firstID, ch.nextID = st.NextID, st.NextID+uint64(len(ch.Loads))
	for i := range ch.Loads {
		ch.Loads[i].ID = ch.firstID + uint64(i)
	}
	for _, segment := range ch.Add {
		if !segment.Compacted() {
			segment.Load += ch.firstID
			segment.ID = segment.Load
		}
	}
	for _, m := range ch.Moves {
		switch {
		case m.To == nil || m.To.Area != AreaRejected:
		case m.From != nil && m.From.Area == AreaRejected && m.From.File == m.To.File: // refused again, so it stays where it was
			m.To.Name = m.From.Name
		default:
			m.To.Name = st.rejectedName(m.To.File, ch.firstID)
		}
	}
}

func (ch *Change) Swaps() bool { return ch.retire != nil && !ch.retire.IsEmpty() }

// altersTable is false for a change that only concerns the list of loads, the kept
// files, the floor or where rows are stored. Such a change makes no new version.
func (ch *Change) altersTable() bool {
	return ch.Definition != nil || len(ch.Add) > 0 && !ch.Swaps() || len(ch.Attach) > 0 || ch.edit != nil
}

// summary is the part of a table's state that has a fixed size.
type summary struct {
	Version    uint64
	Time       time.Time // of the version
	NextID     uint64    // for loads and segments
	Rows       int64     // that show
	Floor      uint64    // the oldest version that can be read
	Layout     uint64    // counts swaps
	HadRows    bool
	Definition *Definition
}

// checkpoint is the first record of each generation of a table's log.
type checkpoint struct {
	Format uint32
	summary
	Visible
	segments []*Segment
	kept     []*Kept
	pending  []*Record
}

func (p *checkpoint) Code(c *codec.Coder) {
	codec.Number(c, &p.Version)
	c.Time(&p.Time)
	codec.Number(c, &p.NextID)
	codec.Number(c, &p.Rows)
	codec.Number(c, &p.Floor)
	codec.Number(c, &p.Layout)
	c.Set(&p.Live)
	p.Deleted.code(c, p.Format)
	c.Flag(&p.HadRows)
	codec.Optional(c, &p.Definition, (*Definition).code)
	c.In.Require(p.Definition != nil)
	codec.Pointers(c, &p.segments, (*Segment).code)
	codec.Pointers(c, &p.kept, (*Kept).code)
	codec.Pointers(c, &p.pending, (*Record).Code)
	for _, r := range p.pending {
		c.In.Require(r.Change != nil)
	}
}

// The operations that take earlier commits back.
const (
	UndoOperation    = "undo"
	RestoreOperation = "restore"
)

// UpdateOperation is that of rows which stand in for others.
const UpdateOperation = "update"

// StreamOperation is the Operation of rows that arrive one write at a time.
const StreamOperation = "stream"

// FirstCheckpoint returns the record with which a table's log starts.
func FirstCheckpoint(at time.Time, schema types.Schema, properties map[string]string) ([]byte, error) {
	first, err := (&Definition{}).With(schema, properties, "")
	if err != nil {
		return nil, err
	}
	return codec.Encode((&checkpoint{summary: summary{Time: at, NextID: 1, Definition: first}}).Code), nil
}
