package commitlog

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const HistoryMagic journal.Magic = "TFSP"

// Archives reads a table's history files.
type Archives struct {
	dir    *dirs.Table
	cached sync.Map // generation to *manifest.Archive
}

// EncodeArchive returns the bytes of a history file.
func EncodeArchive(a *manifest.Archive, entries []*manifest.Entry) []byte {
	return journal.EncodeFrame(HistoryMagic, codec.Encode(a.Code), codec.Encode(func(c *codec.Coder) { codec.Pointers(c, &entries, (*manifest.Entry).Code) }))
}

func (f *Archives) Archive(generation uint64) (*manifest.Archive, error) {
	if cached, ok := f.cached.Load(generation); ok {
		return cached.(*manifest.Archive), nil
	}
	path, a := f.dir.HistoryPath(generation), &manifest.Archive{Generation: generation}
	var err error
	if a.Frame, err = journal.ReadFrame(f.dir.Pool.Reader(path), path, HistoryMagic, 0); err != nil {
		return nil, err
	}
	if err := codec.Decode(path, a.Frame.Meta, a.Code); err != nil {
		return nil, err
	}
	a.Frame.Meta = nil
	f.cached.Store(generation, a)
	return a, nil
}

// forget makes the next use of a history file read it afresh.
func (f *Archives) forget(generation uint64) {
	f.dir.Pool.Reset()
	f.cached.Delete(generation)
}

// Entries tries twice, since a purge may have replaced the file after a was read.
func (f *Archives) Entries(a *manifest.Archive) ([]*manifest.Entry, error) {
	entries, err := f.readEntries(a)
	if !errors.Is(err, fault.Damaged) {
		return entries, err
	}
	f.forget(a.Generation)
	if a, err = f.Archive(a.Generation); err != nil {
		return nil, err
	}
	return f.readEntries(a)
}

func (f *Archives) readEntries(a *manifest.Archive) ([]*manifest.Entry, error) {
	if entries := a.Entries.Get(); entries != nil {
		return *entries, nil
	}
	path := f.dir.HistoryPath(a.Generation)
	blob, err := a.Frame.Blob(f.dir.Pool.Reader(path))
	if err != nil {
		return nil, err
	}
	var entries []*manifest.Entry
	if err := codec.Decode(path, blob, func(c *codec.Coder) { codec.Pointers(c, &entries, (*manifest.Entry).Code) }); err != nil {
		return nil, err
	}
	const decodedOverhead = 4
	return *a.Entries.Put(f.dir.Budget.Cache(), &entries, decodedOverhead*int64(len(blob))), nil
}

// Scrub replaces a history file by one without notes and sketches, and
// without the definitions of versions that were given up. The caller is the table's writer.
func (f *Archives) Scrub(generation uint64, now *manifest.State) error {
	f.forget(generation)
	a, err := f.Archive(generation)
	if err != nil {
		return err
	}
	entries, err := f.Entries(a)
	if err != nil {
		return err
	}
	empty, err := (&manifest.Definition{}).With(nil, nil, "")
	if err != nil {
		return err
	}
	scrubbed := make([]*manifest.Entry, len(entries))
	for i, original := range entries {
		e := *original
		e.Loads = slices.Clone(e.Loads)
		for j := range e.Loads {
			e.Loads[j].Note, e.Loads[j].Sketch = "", ""
			e.Loads[j].Extra, _, _ = strings.Cut(e.Loads[j].Extra, "\n")
		}
		if e.Definition != nil && e.Version <= now.Floor {
			e.Definition = empty
		}
		scrubbed[i] = &e
	}
	path := f.dir.HistoryPath(generation)
	if err := disk.WriteFile(f.dir.FS, path+".new", EncodeArchive(a, scrubbed)); err != nil {
		return err
	}
	defer f.forget(generation)
	return f.dir.FS.Rename(path+".new", path)
}

// CheckpointIfDue ends the log's generation once replaying it costs about as
// much as reading a checkpoint, which keeps the cost per commit constant.
func (l *Log) CheckpointIfDue(ctx context.Context, st *manifest.State) error {
	end, tuning, live := l.Journal.End(), l.dir.Tuning, st.Segments.Len()+st.Kept.Len()
	if st.Records < max(tuning.CheckpointRecords, live/4) && (end.Offset < tuning.CheckpointBytes || st.Records < live/64+1) {
		return nil
	}
	return l.checkpoint(ctx, st)
}

// EndGeneration is checkpoint for a caller that is not the writer yet.
func (l *Log) EndGeneration(ctx context.Context) error {
	return l.Write(ctx, func(st *manifest.State) error { return l.checkpoint(ctx, st) })
}

// checkpoint ends the log's generation. The caller is the table's writer.
func (l *Log) checkpoint(ctx context.Context, st *manifest.State) error {
	a := manifest.ArchiveOf(st, l.Journal.End().Offset)
	if err := disk.WriteFile(l.dir.FS, l.dir.HistoryPath(st.Generation), EncodeArchive(a, st.Recent)); err != nil {
		return err
	}
	next := st.Checkpoint()
	return l.Journal.Rotate(ctx, next.Format, codec.Encode(next.Code), l.spare(st, allTiers))
}

const allTiers = 3

// SpareAfter is how much room a change must leave in its log. The room is taken
// from the disk in advance and in tiers, so that on a full disk a refused load
// can still be recorded, then the removal of files, and last their deletion.
// Unlike a reserve file, it is never handed back for another program to take.
func (l *Log) SpareAfter(st *manifest.State, ch *manifest.Change) int64 {
	tiers := int64(allTiers - 1)
	switch {
	case ch.Operation == manifest.CleanOperation:
		tiers = 0
	case ch.Operation == manifest.RemoveOperation:
		tiers = 1
	case len(ch.Add) > 0, len(ch.Attach) > 0:
		tiers = allTiers
	}
	return l.spare(st, tiers)
}

// spare includes the decisions of the prepared transactions, and of one more.
func (l *Log) spare(st *manifest.State, tiers int64) int64 {
	return int64(len(st.Pending)+1)*manifest.DecisionBytes + tiers*l.dir.Tuning.Headroom
}
