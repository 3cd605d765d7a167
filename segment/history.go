package segment

import (
	"cmp"
	"slices"
	"time"
)

// Status is what became of a load.
type Status string

const (
	Loaded    Status = "loaded"
	Duplicate Status = "duplicate"
	Rejected  Status = "rejected"
	Undone    Status = "undone"
)

// Load is the record of one file given to a table.
type Load struct {
	ID       uint64 // set by Prepare
	Version  uint64 // the table's version once the load had committed
	File     string
	Status   Status
	Rows     int64
	BadRows  int64
	Bytes    int64
	Hash     [16]byte // of the file's bytes
	Started  time.Time
	Finished time.Time
	Note     string
	UID      uint32
	Replaces uint64 // the one load whose place it took, or 0
	Extra    string // opaque to the store; a purge keeps only its first line
	Sketch   string // of its rows; also opaque
}

func (l *Load) code(c *coder) {
	number(c, &l.ID)
	number(c, &l.Version)
	text(c, &l.File)
	text(c, &l.Status)
	number(c, &l.Rows)
	number(c, &l.BadRows)
	number(c, &l.Bytes)
	c.hash(&l.Hash)
	c.time(&l.Started)
	c.time(&l.Finished)
	text(c, &l.Note)
	number(c, &l.UID)
	number(c, &l.Replaces)
	text(c, &l.Extra)
	text(c, &l.Sketch)
}

// Commit describes one version of a table.
type Commit struct {
	Version     uint64
	Time        time.Time
	Operation   string
	RowsAdded   int64
	RowsRemoved int64
}

// entry is a committed transaction. It holds enough to work out the version
// before it from the version after it.
type entry struct {
	Commit
	alters     bool
	definition *definition // the one it replaced, if it changed it
	loads      []Load
	appended   []appended
	edit       *edit
	added      []key
	retired    []*Segment // by a swap, unless inline
	layout     uint64     // that the swap made
	spools     []key
}

// appended is a load that brought rows.
type appended struct {
	load uint64
	rows int64
}

func (e *entry) code(c *coder) {
	number(c, &e.Version)
	c.time(&e.Time)
	text(c, &e.Operation)
	number(c, &e.RowsAdded)
	number(c, &e.RowsRemoved)
	c.flag(&e.alters)
	optional(c, &e.definition, (*definition).code)
	list(c, &e.loads, (*Load).code)
	list(c, &e.added, (*key).code)
	list(c, &e.appended, func(a *appended, c *coder) {
		number(c, &a.load)
		number(c, &a.rows)
	})
	optional(c, &e.edit, (*edit).code)
	pointers(c, &e.retired, (*Segment).code)
	number(c, &e.layout)
	list(c, &e.spools, (*key).code)
}

// walk visits committed transactions, newest first, until visit returns false.
// It skips the archives that wanted turns down; nil wants all.
func (t *Table) walk(st *state, wanted func(*archive) bool, visit func(*entry) bool) error {
	entries := st.recent
	for generation := st.generation - 1; ; generation-- {
		for _, e := range slices.Backward(entries) {
			if !visit(e) {
				return nil
			}
		}
		if generation == 0 {
			return nil
		}
		a, err := t.archive(generation)
		if entries = nil; err == nil && (wanted == nil || wanted(a)) {
			entries, err = t.archivedEntries(generation, a)
		}
		if err != nil {
			return err
		}
	}
}

// walkLatest is walk over the table as it is now.
func (t *Table) walkLatest(wanted func(*archive) bool, visit func(*entry) bool) error {
	st, err := t.read()
	if err != nil {
		return err
	}
	return t.walk(st, wanted, visit)
}

// Loads lists every past load, by ID.
func (t *Table) Loads() ([]Load, error) {
	var loads []Load
	err := t.walkLatest(nil, func(e *entry) bool {
		loads = append(loads, e.loads...)
		return true
	})
	slices.SortFunc(loads, func(a, b Load) int { return cmp.Compare(a.ID, b.ID) })
	return loads, err
}

// History lists the table's versions after its creation, oldest first.
func (t *Table) History() ([]Commit, error) {
	var commits []Commit
	err := t.walkLatest(nil, func(e *entry) bool {
		if e.alters {
			commits = append(commits, e.Commit)
		}
		return true
	})
	slices.Reverse(commits)
	return commits, err
}
