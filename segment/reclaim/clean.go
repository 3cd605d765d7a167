package reclaim

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"syscall"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/manifest"
)

// The first batch of a clean-up fits in the log's reserve, and each frees the
// space to record a larger one.
const firstCleanBatch, lastCleanBatch = 8, 1024

// Cleaned counts what a clean-up deleted, and what it had to leave.
type Cleaned struct {
	Files, Bytes, FilesLeft, BytesLeft int64 // removed files, and those that are too recent
	IndexFiles, IndexBytes             int64 // side files that no segment has any more
	DataFiles, DataBytes               int64 // files of segments, and finished logs
	PinnedFiles, PinnedBytes           int64 // such files that a reader may still open
	Tables                             int64
}

// Clean cleans every table, and deletes those that were dropped longer ago than
// their retention or never got a name. One that fails does not stop the others.
func Clean(ctx context.Context, s *segment.Store, keepRemoved time.Duration) (total Cleaned, err error) {
	if err := errors.Join(s.Dir.RequireWritable(), s.Catalog.Refresh()); err != nil {
		return total, err
	}
	defer func(began time.Time) { total.report(time.Since(began)) }(time.Now())
	defer s.Dir.Pool.Reset() // another process may have deleted what this one has open
	err = eraseTables(ctx, s, &total)
	for _, t := range s.Catalog.Stored() {
		if failure := cleanTable(ctx, s.TableOf(t), keepRemoved, &total); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot clean table %q: %w", t.Name(), failure))
		}
	}
	return total, err
}

// CleanTable gives up the versions that are past the table's retention, and deletes what
// no other needs and no reader holds. It also deletes the waiting and rejected
// files that were removed at least keepRemoved ago. It works on a full disk.
func CleanTable(ctx context.Context, t *segment.Table, keepRemoved time.Duration) (c Cleaned, err error) {
	began := time.Now()
	err = cleanTable(ctx, t, keepRemoved, &c)
	c.report(time.Since(began))
	return c, err
}

func cleanTable(ctx context.Context, t *segment.Table, keepRemoved time.Duration, c *Cleaned) error {
	if err := t.RecoverAgain(ctx); err != nil {
		return err
	}
	err := errors.Join(expireDue(ctx, t), finishIdleLog(ctx, t), sweepTable(ctx, t, c))
	if err != nil && !errors.Is(err, syscall.ENOSPC) {
		return err
	}
	return errors.Join(err, discardRemoved(ctx, t, keepRemoved, c))
}

// expireDue applies the table's retention. A materialized view has none, and a
// table outside the catalog stays as it is until it is erased whole.
func expireDue(ctx context.Context, t *segment.Table) error {
	st, err := t.Read()
	if err != nil || t.RequireListed() != nil || !t.Listing.Listed() {
		return err
	}
	oldest := st.Version
	if !t.Listing.Materialized() {
		if oldest, err = t.Log.History(st).OldestRetained(t.Dir.Now()); err != nil {
			return err
		}
	}
	if err = ExpireBefore(ctx, t, oldest); errors.Is(err, manifest.ErrConflict) { // a compaction came first, and the next clean-up sees what it left
		return nil
	}
	return err
}

// ExpireVersions gives up for good the versions that retention no longer covers, and deletes nothing.
func ExpireVersions(ctx context.Context, t *segment.Table) error {
	oldest, err := history.OldestRetained(t, t.Dir.Now())
	if err != nil {
		return err
	}
	return raiseFloor(ctx, t, oldest)
}

func raiseFloor(ctx context.Context, t *segment.Table, floor uint64) error {
	st, err := t.Read()
	if err != nil || floor <= st.Floor {
		return err
	}
	return t.Apply(ctx, segment.Expire{Floor: floor})
}

// ExpireBefore gives up the versions before floor, and forgets the segments that only they showed.
func ExpireBefore(ctx context.Context, t *segment.Table, floor uint64) error {
	if err := raiseFloor(ctx, t, floor); err != nil {
		return err
	}
	now, err := t.Snapshot()
	if err != nil {
		return err
	}
	defer now.Close()
	suspects := slices.DeleteFunc(now.AllSegments(), func(s *manifest.Segment) bool { return !now.MayHide(s) })
	shown, err := now.History().ShownIn(suspects, now.Floor())
	if err != nil {
		return err
	}
	var unneeded []*manifest.Segment
	for _, s := range suspects {
		if rows, err := shown.RowsIn(now.History(), s); err != nil {
			return err
		} else if rows == 0 {
			unneeded = append(unneeded, s)
		}
	}
	return inGrowingBatches(ctx, unneeded, func(batch []*manifest.Segment) error {
		return t.Apply(ctx, segment.Swap{Inputs: batch, Retained: shown})
	})
}

// finishIdleLog starts a new generation if that lets a sweep delete the present
// one, and with it many bytes of inline segments that are no longer used.
func finishIdleLog(ctx context.Context, t *segment.Table) error {
	st, err := t.Read()
	if err != nil || commitlog.UsageOf(t.Dir, st).Logs[st.Generation] {
		return err
	}
	swapped := slices.ContainsFunc(st.Recent, func(e *manifest.Entry) bool { return e.Layout > 0 })
	if swapped && t.Log.Journal.End().Offset >= t.Dir.Tuning.IdleLogBytes {
		if err := t.Log.EndGeneration(ctx); err != nil { // unlike the rest, it needs free space
			slog.Warn("cannot write a checkpoint; the next clean-up will try again", "table", t.Name(), "error", err)
		}
	}
	return nil
}

func discardRemoved(ctx context.Context, t *segment.Table, keep time.Duration, c *Cleaned) error {
	removed, err := inbox.Of(t).List(manifest.AreaRemoved)
	if err != nil {
		return err
	}
	var due []manifest.Kept
	for _, k := range removed {
		if keep > 0 && t.Dir.Now().Sub(k.Time) < keep {
			c.FilesLeft, c.BytesLeft = c.FilesLeft+1, c.BytesLeft+k.Size
		} else {
			due = append(due, k)
		}
	}
	return inGrowingBatches(ctx, due, func(batch []manifest.Kept) error {
		if err := t.Apply(ctx, segment.Discard(batch)); err != nil {
			return err
		}
		for _, k := range batch {
			c.Files, c.Bytes = c.Files+1, c.Bytes+k.Size
		}
		return nil
	})
}

func inGrowingBatches[T any](ctx context.Context, all []T, do func([]T) error) error {
	for size := firstCleanBatch; len(all) > 0; size = min(2*size, lastCleanBatch) {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch := all[:min(size, len(all))]
		if err := do(batch); err != nil {
			return err
		}
		all = all[len(batch):]
	}
	return nil
}

func (c Cleaned) report(took time.Duration) {
	level, files := slog.LevelInfo, c.Files+c.IndexFiles+c.DataFiles
	if files+c.Tables == 0 {
		level = slog.LevelDebug
	}
	event.Log(level, "clean", slog.Int64("files", files), slog.Int64("bytes", c.Bytes+c.IndexBytes+c.DataBytes),
		slog.Int64("tables", c.Tables), event.Seconds(took))
}
