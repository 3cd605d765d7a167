package manifest

import (
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/family"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/journal"
)

// Commit describes one version of a table.
type Commit struct {
	Version     uint64
	Time        time.Time
	Operation   string
	RowsAdded   int64
	RowsRemoved int64
}

// Entry is a committed transaction. It holds enough to work out the version
// before it from the version after it.
type Entry struct {
	Commit
	Alters     bool
	Definition *Definition // the one it replaced, if it changed it
	Loads      []Load
	Appended   []appended
	Edit       *Edit
	Added      []Key
	Retired    []*Segment // by a swap, unless inline
	Layout     uint64     // that the swap made
	Spools     []Key
}

// appended is a load that brought rows.
type appended struct {
	Load uint64
	rows int64
}

func (e *Entry) Code(c *codec.Coder) {
	codec.Number(c, &e.Version)
	c.Time(&e.Time)
	codec.Text(c, &e.Operation)
	codec.Number(c, &e.RowsAdded)
	codec.Number(c, &e.RowsRemoved)
	c.Flag(&e.Alters)
	codec.Optional(c, &e.Definition, (*Definition).code)
	codec.List(c, &e.Loads, (*Load).code)
	codec.List(c, &e.Added, (*Key).Code)
	codec.List(c, &e.Appended, func(a *appended, c *codec.Coder) {
		codec.Number(c, &a.Load)
		codec.Number(c, &a.rows)
	})
	codec.Optional(c, &e.Edit, (*Edit).code)
	codec.Pointers(c, &e.Retired, (*Segment).code)
	codec.Number(c, &e.Layout)
	codec.List(c, &e.Spools, (*Key).Code)
}

// Archive is the history file of a finished generation of the log. Its meta is
// the fields below; its blob, read only on demand, is the generation's entries.
type Archive struct {
	LogEnd      int64
	lastVersion uint64
	Loads       *Set
	Keys        []uint32 // see keysOf
	Prepared    []uint32 // as in state; tells a backup that it is of this log, once the log is deleted

	Generation uint64
	Frame      journal.Frame             // where the entries lie
	newKeys    atomic.Pointer[[]uint32]  // see History.MayHold
	lastLoad   atomic.Pointer[time.Time] // see History.LastLoad
	Entries    memory.Slot[[]*Entry]
}

// ArchiveOf describes the generation that ends in a state, at an offset of its log.
func ArchiveOf(st *State, logEnd int64) *Archive {
	a := &Archive{LogEnd: logEnd, lastVersion: st.Version, Loads: new(Set), Keys: keysOf(st.Recent), Prepared: st.Prepared}
	for _, e := range st.Recent {
		for _, load := range e.Loads {
			a.Loads.Add(load.ID)
		}
	}
	a.Loads.RunOptimize()
	return a
}

func (a *Archive) Code(c *codec.Coder) {
	codec.Number(c, &a.LogEnd)
	codec.Number(c, &a.lastVersion)
	c.Set(&a.Loads)
	codec.List(c, &a.Keys, func(hash *uint32, c *codec.Coder) { codec.Number(c, hash) })
	codec.List(c, &a.Prepared, func(hash *uint32, c *codec.Coder) { codec.Number(c, hash) })
}

// keysVersion is among the keys of a history file that has them as keysOf makes them.
// Version 0.1.0 wrote only the hashes of whole names.
const keysVersion = 1

func FamilyKey(k family.Key) uint32 { return uint32(xxh3.HashString(k.Dir + k.Stem + k.Extension)) }

func ContentKey(hash [16]byte) uint32 { return binary.LittleEndian.Uint32(hash[:]) }

// keysOf returns the sorted hashes by which the loads of a history file are found.
func keysOf(entries []*Entry) []uint32 {
	keys := []uint32{keysVersion}
	for _, e := range entries {
		for _, load := range e.Loads {
			if keys = append(keys, FamilyKey(family.Parse(load.File).Key)); load.Status == Loaded && e.Operation != StreamOperation {
				keys = append(keys, ContentKey(load.Hash))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MayHold reports whether a history file has a key. One with keys of another version is read once for new ones.
func (h History) MayHold(a *Archive, key uint32) bool {
	keys := a.Keys
	if _, current := slices.BinarySearch(keys, keysVersion); !current {
		if a.newKeys.Load() == nil {
			entries, err := h.Archives.Entries(a)
			if err != nil {
				return true // reading it for its loads reports the error
			}
			a.newKeys.Store(new(keysOf(entries)))
		}
		keys = *a.newKeys.Load()
	}
	_, found := slices.BinarySearch(keys, key)
	return found
}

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

func (l *Load) code(c *codec.Coder) {
	codec.Number(c, &l.ID)
	codec.Number(c, &l.Version)
	codec.Text(c, &l.File)
	codec.Text(c, &l.Status)
	codec.Number(c, &l.Rows)
	codec.Number(c, &l.BadRows)
	codec.Number(c, &l.Bytes)
	c.Hash(&l.Hash)
	c.Time(&l.Started)
	c.Time(&l.Finished)
	codec.Text(c, &l.Note)
	codec.Number(c, &l.UID)
	codec.Number(c, &l.Replaces)
	codec.Text(c, &l.Extra)
	codec.Text(c, &l.Sketch)
}
