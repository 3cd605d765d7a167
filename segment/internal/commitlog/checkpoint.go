package commitlog

import (
	"context"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/manifest"
)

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
	return l.Journal.Rotate(ctx, codec.Encode(st.Checkpoint().Code), l.spare(st, allTiers))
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
