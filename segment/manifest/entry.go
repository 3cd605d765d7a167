package manifest

import (
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/memory"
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
	Edit       *edit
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
	codec.Optional(c, &e.Edit, (*edit).code)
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
	Frame      journal.Frame            // where the entries lie
	newKeys    atomic.Pointer[[]uint32] // see mayHold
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
