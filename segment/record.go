package segment

import "time"

// recordKind is the first field of each record that follows a checkpoint.
type recordKind uint8

const (
	kindPrepare recordKind = iota + 1
	kindCommit
	kindAbort
)

// decisionBytes is more than a commit or abort record takes in the log.
const decisionBytes = 128

// record is an entry of a table's log.
type record struct {
	kind   recordKind
	id     key
	time   time.Time
	change *change // of a prepare record
}

func (r *record) code(c *coder) {
	number(c, &r.kind)
	r.id.code(c)
	c.time(&r.time)
	optional(c, &r.change, (*change).code)
}

// change is all that a transaction will do. It has no effect until it commits.
type change struct {
	operation  string
	definition *definition // nil if unchanged
	loads      []Load
	add        []*Segment
	attach     []attachment
	edit       *edit // nil if it leaves the rows of earlier loads alone
	retire     *Set  // the ids of the segments that a swap takes out; add replaces them
	needed     *Set  // those of their loads that retained versions have
	floor      uint64
	exclusive  bool // no other transaction is prepared at the same time
	moves      []move
	spools     []key // spools and kept files that were loaded, and can be deleted
	firstID    uint64
	nextID     uint64 // the transaction has the ids from firstID up to this one
}

func (ch *change) code(c *coder) {
	text(c, &ch.operation)
	optional(c, &ch.definition, (*definition).code)
	list(c, &ch.loads, (*Load).code)
	pointers(c, &ch.add, (*Segment).code)
	list(c, &ch.attach, (*attachment).code)
	optional(c, &ch.edit, (*edit).code)
	c.set(&ch.retire)
	c.set(&ch.needed)
	number(c, &ch.floor)
	c.flag(&ch.exclusive)
	list(c, &ch.moves, (*move).code)
	list(c, &ch.spools, (*key).code)
	number(c, &ch.firstID)
	number(c, &ch.nextID)
}

func (ch *change) swaps() bool { return ch.retire != nil && !ch.retire.IsEmpty() }

// altersTable is false for a change that only concerns the list of loads, the kept
// files, the floor or where rows are stored. Such a change makes no new version.
func (ch *change) altersTable() bool {
	return ch.definition != nil || len(ch.add) > 0 && !ch.swaps() || len(ch.attach) > 0 || ch.edit != nil
}

// summary is the part of a table's state that has a fixed size.
type summary struct {
	version    uint64
	time       time.Time // of the version
	nextID     uint64    // for loads and segments
	rows       int64     // that show
	floor      uint64    // the oldest version that can be read
	layout     uint64    // counts swaps
	hadRows    bool
	definition *definition
}

// checkpoint is the first record of each generation of a table's log.
type checkpoint struct {
	summary
	visible
	segments []*Segment
	kept     []*Kept
	pending  []*record
}

func (p *checkpoint) code(c *coder) {
	number(c, &p.version)
	c.time(&p.time)
	number(c, &p.nextID)
	number(c, &p.rows)
	number(c, &p.floor)
	number(c, &p.layout)
	p.visible.code(c)
	c.flag(&p.hadRows)
	optional(c, &p.definition, (*definition).code)
	c.in.Require(p.definition != nil)
	pointers(c, &p.segments, (*Segment).code)
	pointers(c, &p.kept, (*Kept).code)
	pointers(c, &p.pending, (*record).code)
	for _, r := range p.pending {
		c.in.Require(r.change != nil)
	}
}
