package segment

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/journal"
)

const historyMagic journal.Magic = "TFSP"

// archive is the history file of a finished generation of the log. Its meta is
// the fields below; its blob, read only on demand, is the generation's entries.
type archive struct {
	logEnd      int64
	lastVersion uint64
	loads       *Set
	keys        []uint32 // see keysOf
	prepared    []uint32 // as in state; tells a backup that it is of this log, once the log is deleted

	generation uint64
	frame      journal.Frame
	newKeys    atomic.Pointer[[]uint32] // see mayHold
	entries    memory.Slot[[]*entry]
}

func (a *archive) code(c *coder) {
	number(c, &a.logEnd)
	number(c, &a.lastVersion)
	c.set(&a.loads)
	list(c, &a.keys, func(hash *uint32, c *coder) { number(c, hash) })
	list(c, &a.prepared, func(hash *uint32, c *coder) { number(c, hash) })
}

// encode returns the bytes of the history file.
func (a *archive) encode(entries []*entry) []byte {
	return journal.EncodeFrame(historyMagic, encode(a.code), encode(func(c *coder) { pointers(c, &entries, (*entry).code) }))
}

func (t *Table) historyPath(generation uint64) string {
	return t.path(logDir, fmt.Sprintf("%08d.history", generation))
}

// checkpointIfDue ends the log's generation once replaying it costs about as
// much as reading a checkpoint, which keeps the cost per commit constant.
func (t *Table) checkpointIfDue(ctx context.Context, st *state) error {
	end, tuning, live := t.log.End(), t.store.tuning, st.segments.Len()+st.kept.Len()
	if st.records < max(tuning.checkpointRecords, live/4) && (end.Offset < tuning.checkpointBytes || st.records < live/64+1) {
		return nil
	}
	return t.checkpoint(ctx, st)
}

// endGeneration is checkpoint for a caller that is not the writer yet.
func (t *Table) endGeneration(ctx context.Context) error {
	return t.write(ctx, func(st *state) error { return t.checkpoint(ctx, st) })
}

// checkpoint ends the log's generation. The caller is the table's writer.
func (t *Table) checkpoint(ctx context.Context, st *state) error {
	a := archive{logEnd: t.log.End().Offset, lastVersion: st.version, loads: new(Set), keys: keysOf(st.recent), prepared: st.prepared}
	for _, e := range st.recent {
		for _, load := range e.loads {
			a.loads.Add(load.ID)
		}
	}
	a.loads.RunOptimize()
	if err := disk.WriteFile(t.store.fsys, t.historyPath(st.generation), a.encode(st.recent)); err != nil {
		return err
	}
	return t.log.Rotate(ctx, encode(st.checkpoint().code), t.spare(st, allTiers))
}

func (t *Table) archive(generation uint64) (*archive, error) {
	if cached, ok := t.archives.Load(generation); ok {
		return cached.(*archive), nil
	}
	path, a := t.historyPath(generation), &archive{generation: generation}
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
