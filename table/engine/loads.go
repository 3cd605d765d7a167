package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/drop"
)

// The statuses of files that have no record in the log yet.
const (
	Waiting manifest.Status = "waiting"
	Loading manifest.Status = "loading"
)

// Loads describes every drop: those that ended, in order, then those that wait
// and those that this process is receiving. The last two kinds have no ID.
func Loads(ctx context.Context, t *Table) ([]manifest.Load, error) {
	return listLoads(ctx, t, false)
}

// LoadRuns is like Loads, with one record for each run of streamed loads, of which there may be millions.
func LoadRuns(ctx context.Context, t *Table) ([]manifest.Load, error) { return listLoads(ctx, t, true) }

func listLoads(ctx context.Context, t *Table, fold bool) ([]manifest.Load, error) {
	if err := t.Stored.Settle(ctx); err != nil {
		return nil, err
	}
	review := loadReview{fold: fold, undone: map[uint64]string{}}
	if err := history.Review(t.Stored, review.add); err != nil {
		return nil, err
	}
	review.endRun()
	loads := review.loads
	slices.SortFunc(loads, func(a, b manifest.Load) int { return cmp.Compare(a.ID, b.ID) })
	waiting, err := inbox.Of(t.Stored).List(manifest.AreaWaiting)
	if err != nil {
		return nil, err
	}
	for _, kept := range waiting {
		loads = append(loads, manifest.Load{File: kept.Name, Status: Waiting, Bytes: kept.Size, Started: kept.Time, UID: kept.UID})
	}
	for _, load := range t.Store.Intake.Arriving(t.Stored) {
		load.Status = Loading
		loads = append(loads, load)
	}
	return loads, nil
}

// loadReview gathers loads from a table's transactions, newest first.
type loadReview struct {
	fold  bool
	loads []manifest.Load
	// undone has what last took each load out of the table, or "" if it was brought back since.
	undone map[uint64]string

	run   manifest.Load // the sum of some streamed loads, with the first one's id
	last  uint64        // of the run; 0 if there is none
	notes []string      // the run's latest
}

func (r *loadReview) add(change history.Change) {
	for _, id := range change.Revived.ToArray() {
		if _, decided := r.undone[id]; !decided {
			r.undone[id] = ""
		}
	}
	for _, id := range change.Removed.ToArray() {
		if _, decided := r.undone[id]; !decided {
			r.undone[id] = removalNote(change, id)
		}
	}
	for _, load := range change.Loads {
		if note := r.undone[load.ID]; note != "" {
			load.Status, load.Note = manifest.Undone, note
		}
		delete(r.undone, load.ID)
		if r.fold && load.File == drop.StreamFile {
			r.extendRun(load)
			continue
		}
		r.endRun()
		r.loads = append(r.loads, load)
	}
}

func (r *loadReview) extendRun(load manifest.Load) {
	const mostNotes = 3
	if load.Status != r.run.Status {
		r.endRun()
	}
	if r.last == 0 {
		r.run = load
	} else {
		r.run.ID, r.run.Started = min(r.run.ID, load.ID), load.Started
		r.run.Rows, r.run.Bytes = r.run.Rows+load.Rows, r.run.Bytes+load.Bytes
	}
	r.last = max(r.last, load.ID)
	if load.Note != "" && len(r.notes) < mostNotes && !slices.Contains(r.notes, load.Note) {
		r.notes = append(r.notes, load.Note)
	}
}

func (r *loadReview) endRun() {
	if r.last == 0 {
		return
	}
	if r.last > r.run.ID {
		r.notes = slices.Insert(r.notes, 0, fmt.Sprintf("loads %d to %d", r.run.ID, r.last))
	}
	r.run.Note = strings.Join(r.notes, "; ")
	r.loads, r.last, r.notes = append(r.loads, r.run), 0, nil
}

func removalNote(change history.Change, removed uint64) string {
	if len(change.Loads) == 0 {
		return fmt.Sprintf("undone in version %d", change.Version)
	}
	later := change.Loads[len(change.Loads)-1]
	for _, load := range change.Loads {
		if load.Replaces == removed {
			later = load
		}
	}
	return fmt.Sprintf("replaced by load %d", later.ID)
}
