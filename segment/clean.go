package segment

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"syscall"
	"time"
)

// Retention is how long a removed file or an earlier version is kept unless the user says otherwise.
const Retention = 30 * 24 * time.Hour

// The first batch of a clean-up fits in the log's reserve, and each frees the
// space to record a larger one.
const firstCleanBatch, lastCleanBatch = 8, 1024

// Cleaned counts what a clean-up deleted, and what it had to leave.
type Cleaned struct {
	Files, Bytes, FilesLeft, BytesLeft int64 // removed files, and those that are too recent
	IndexFiles, IndexBytes             int64 // side files that no segment has any more
	DataFiles, DataBytes               int64 // files of segments, and finished logs
	HeldFiles, HeldBytes               int64 // such files that a reader may still open
	Tables                             int64
}

// Clean cleans every table, and deletes those that were dropped longer ago than
// their retention or never got a name. One that fails does not stop the others.
func (s *Store) Clean(ctx context.Context, keepRemoved time.Duration) (total Cleaned, err error) {
	if err := errors.Join(s.requireWritable(), s.refreshCatalog()); err != nil {
		return total, err
	}
	defer func(began time.Time) { total.report(time.Since(began)) }(time.Now())
	defer s.pool.Reset() // another process may have deleted what this one has open
	err = s.eraseTables(ctx, &total)
	for _, t := range s.storedTables() {
		if failure := t.clean(ctx, keepRemoved, &total); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot clean table %q: %w", t.Name(), failure))
		}
	}
	return total, err
}

// Clean gives up the versions that are past the table's retention, and deletes what
// no other needs and no reader holds. It also deletes the waiting and rejected
// files that were removed at least keepRemoved ago. It works on a full disk.
func (t *Table) Clean(ctx context.Context, keepRemoved time.Duration) (c Cleaned, err error) {
	began := time.Now()
	err = t.clean(ctx, keepRemoved, &c)
	c.report(time.Since(began))
	return c, err
}

func (t *Table) clean(ctx context.Context, keepRemoved time.Duration, c *Cleaned) error {
	if err := t.recoverAgain(ctx); err != nil {
		return err
	}
	err := errors.Join(t.expireDue(ctx), t.finishIdleLog(ctx), t.sweep(ctx, c))
	if err != nil && !errors.Is(err, syscall.ENOSPC) {
		return err
	}
	return errors.Join(err, t.discardRemoved(ctx, keepRemoved, c))
}

// recoverAgain clears up after the processes that have died since this one first used the table.
func (t *Table) recoverAgain(ctx context.Context) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	return t.recover(ctx)
}

// expireDue applies the table's retention. A materialized view has none, and a
// table outside the catalog stays as it is until it is erased whole.
func (t *Table) expireDue(ctx context.Context) error {
	st, err := t.read()
	if err != nil || t.building.Load() || t.store.requireListed(t) != nil {
		return err
	}
	oldest := st.version
	if !isMaterialized(t.Name()) {
		if oldest, err = t.oldestRetained(st); err != nil {
			return err
		}
	}
	if err = t.expire(ctx, oldest); errors.Is(err, ErrConflict) { // a compaction came first, and the next clean-up sees what it left
		return nil
	}
	return err
}

// ExpireVersions gives up for good the versions that retention no longer covers, and deletes nothing.
func (t *Table) ExpireVersions(ctx context.Context) error {
	oldest, err := t.OldestRetained()
	if err != nil {
		return err
	}
	return t.raiseFloor(ctx, oldest)
}

func (t *Table) raiseFloor(ctx context.Context, floor uint64) error {
	st, err := t.read()
	if err != nil || floor <= st.floor {
		return err
	}
	return t.Apply(ctx, Transaction{Operation: cleanOperation, Floor: floor})
}

// expire gives up the versions before floor, and forgets the segments that only they showed.
func (t *Table) expire(ctx context.Context, floor uint64) error {
	if err := t.raiseFloor(ctx, floor); err != nil {
		return err
	}
	now, err := t.Snapshot()
	if err != nil {
		return err
	}
	defer now.Close()
	if now.Floor() == 0 {
		return nil
	}
	shown, err := t.Shown(now.Floor())
	if err != nil {
		return err
	}
	unneeded := slices.DeleteFunc(slices.Clone(now.AllSegments()), shown.Needs)
	return inGrowingBatches(ctx, unneeded, func(batch []*Segment) error {
		return t.Apply(ctx, Transaction{Operation: cleanOperation, Swap: &Swap{Inputs: batch, Kept: shown}})
	})
}

// finishIdleLog starts a new generation if that lets a sweep delete the present
// one, and with it many bytes of inline segments that are no longer used.
func (t *Table) finishIdleLog(ctx context.Context) error {
	st, err := t.read()
	if err != nil || t.usageOf(st).logs[st.generation] {
		return err
	}
	swapped := slices.ContainsFunc(st.recent, func(e *entry) bool { return e.layout > 0 })
	if swapped && t.log.End().Offset >= t.store.tuning.idleLogBytes {
		if err := t.endGeneration(ctx); err != nil { // unlike the rest, it needs free space
			slog.Warn("cannot write a checkpoint; the next clean-up will try again", "table", t.Name(), "error", err)
		}
	}
	return nil
}

func (t *Table) discardRemoved(ctx context.Context, keep time.Duration, c *Cleaned) error {
	removed, err := t.Kept(AreaRemoved)
	if err != nil {
		return err
	}
	var due []Kept
	for _, k := range removed {
		if keep > 0 && t.store.Now().Sub(k.Time) < keep {
			c.FilesLeft, c.BytesLeft = c.FilesLeft+1, c.BytesLeft+k.Size
		} else {
			due = append(due, k)
		}
	}
	return inGrowingBatches(ctx, due, func(batch []Kept) error {
		if _, err := t.applyMove(ctx, Transaction{Operation: cleanOperation, discard: batch}); err != nil {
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
