package segment

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/journal"
)

const historyMagic journal.Magic = "TFSP"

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
	Extra    string // opaque to the store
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

// archive is the history file of a finished generation of the log. Its meta is
// the fields below; its blob, read only on demand, is the generation's entries.
type archive struct {
	logEnd      int64
	lastVersion uint64
	loads       *Set
	names       []uint32 // sorted hashes of the loads' file names
	prepared    []uint32 // as in state; tells a backup that it is of this log, once the log is deleted

	frame   journal.Frame
	entries memory.Slot[[]*entry]
}

func (a *archive) code(c *coder) {
	number(c, &a.logEnd)
	number(c, &a.lastVersion)
	c.set(&a.loads)
	list(c, &a.names, func(hash *uint32, c *coder) { number(c, hash) })
	list(c, &a.prepared, func(hash *uint32, c *coder) { number(c, hash) })
}

// encode returns the bytes of the history file.
func (a *archive) encode(entries []*entry) []byte {
	return journal.EncodeFrame(historyMagic, encode(a.code), encode(func(c *coder) { pointers(c, &entries, (*entry).code) }))
}

func nameHash(file string) uint32 { return uint32(xxh3.HashString(file)) }

func (t *Table) historyPath(generation uint64) string {
	return t.path(logDir, fmt.Sprintf("%08d.history", generation))
}

// checkpointIfDue ends the log's generation once replaying it costs about as
// much as reading a checkpoint, which keeps the cost per commit constant.
func (t *Table) checkpointIfDue(st *state) error {
	end, tuning, live := t.log.End(), t.store.tuning, st.segments.Len()+st.kept.Len()
	if st.records < max(tuning.checkpointRecords, live/4) && (end.Offset < tuning.checkpointBytes || st.records < live/64+1) {
		return nil
	}
	return t.checkpoint(st)
}

// checkpoint ends the log's generation. The caller is the table's writer.
func (t *Table) checkpoint(st *state) error {
	a := archive{logEnd: t.log.End().Offset, lastVersion: st.version, loads: new(Set), prepared: st.prepared}
	for _, e := range st.recent {
		for _, load := range e.loads {
			a.loads.Add(load.ID)
			a.names = append(a.names, nameHash(load.File))
		}
	}
	a.loads.RunOptimize()
	slices.Sort(a.names)
	a.names = slices.Compact(a.names)
	if err := disk.WriteFile(t.store.fsys, t.historyPath(st.generation), a.encode(st.recent)); err != nil {
		return err
	}
	return t.log.Rotate(encode(st.checkpoint().code), t.spare(st, allTiers))
}

func (t *Table) archive(generation uint64) (*archive, error) {
	if cached, ok := t.archives.Load(generation); ok {
		return cached.(*archive), nil
	}
	path, a := t.historyPath(generation), new(archive)
	var err error
	if a.frame, err = journal.ReadFrame(t.store.pool.Reader(path), path, historyMagic, 0); err != nil {
		return nil, err
	}
	if err := decode(path, a.frame.Meta, a.code); err != nil {
		return nil, err
	}
	a.frame.Meta = nil
	t.archives.Store(generation, a)
	return a, nil
}

// forgetArchive makes the next use of a history file read it afresh.
func (t *Table) forgetArchive(generation uint64) {
	t.store.pool.Reset()
	t.archives.Delete(generation)
}

// archivedEntries tries twice, since a purge may have replaced the file after a was read.
func (t *Table) archivedEntries(generation uint64, a *archive) ([]*entry, error) {
	entries, err := t.readEntries(generation, a)
	if !errors.Is(err, fault.Damaged) {
		return entries, err
	}
	t.forgetArchive(generation)
	if a, err = t.archive(generation); err != nil {
		return nil, err
	}
	return t.readEntries(generation, a)
}

func (t *Table) readEntries(generation uint64, a *archive) ([]*entry, error) {
	if entries := a.entries.Get(); entries != nil {
		return *entries, nil
	}
	path := t.historyPath(generation)
	blob, err := a.frame.Blob(t.store.pool.Reader(path))
	if err != nil {
		return nil, err
	}
	var entries []*entry
	if err := decode(path, blob, func(c *coder) { pointers(c, &entries, (*entry).code) }); err != nil {
		return nil, err
	}
	for _, e := range entries {
		for _, segment := range e.retired {
			segment.table = t
		}
	}
	const decodedOverhead = 4
	return *a.entries.Put(t.store.budget.Cache(), &entries, decodedOverhead*int64(len(blob))), nil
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

// LoadsNamed yields the past loads of one file name, newest first. It reads only
// the history files that have the name.
func (t *Table) LoadsNamed(file string) iter.Seq2[Load, error] {
	hash := nameHash(file)
	hasName := func(a *archive) bool {
		_, found := slices.BinarySearch(a.names, hash)
		return found
	}
	return func(yield func(Load, error) bool) {
		err := t.walkLatest(hasName, func(e *entry) bool {
			for i := len(e.loads) - 1; i >= 0; i-- {
				if e.loads[i].File == file && !yield(e.loads[i], nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(Load{}, err)
		}
	}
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
