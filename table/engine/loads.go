package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/internal/limits"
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
func Loads(ctx context.Context, t *Table) (loads []manifest.Load, err error) {
	err = eachLoad(ctx, t, false, func(load manifest.Load) error {
		loads = append(loads, load)
		return nil
	})
	return loads, err
}

// eachLoad is Loads without holding them all. It can fold each run of streamed loads, of which there may be millions, into one record.
func eachLoad(ctx context.Context, t *Table, fold bool, visit func(manifest.Load) error) error {
	if err := t.Stored.Settle(ctx); err != nil {
		return err
	}
	h, err := t.Stored.History()
	if err != nil {
		return err
	}
	review := loadReview{fold: fold, visit: visit, removed: map[uint64]removal{}}
	if err := h.Forward(review.noteRemovals); err != nil {
		return err
	}
	if err := h.Forward(review.add); err != nil {
		return err
	}
	review.endRun()
	for _, kept := range h.State.KeptIn(manifest.AreaWaiting) {
		review.held = append(review.held, manifest.Load{File: kept.Name, Status: Waiting, Bytes: kept.Size, Started: kept.Time, UID: kept.UID})
	}
	for _, load := range t.Store.Intake.Arriving(t.Stored) {
		load.Status = Loading
		review.held = append(review.held, load)
	}
	return review.pass(len(review.held))
}

// loadReview gathers loads from a table's transactions, oldest first.
type loadReview struct {
	fold    bool
	visit   func(manifest.Load) error
	held    []manifest.Load // by id, since a load may commit after later ones
	removed map[uint64]removal

	run   manifest.Load // the sum of some streamed loads, with the first one's id
	last  uint64        // of the run; 0 if there is none
	notes []string      // the run's latest, newest first
}

// removal is what last took a load out of the table: another load, or else a version.
type removal struct{ load, version uint64 }

func (r *loadReview) noteRemovals(e *manifest.Entry) error {
	if e.Edit == nil {
		return nil
	}
	for _, id := range e.Edit.Revived.ToArray() {
		delete(r.removed, id)
	}
	for _, id := range e.Edit.Removed.ToArray() {
		r.removed[id] = removalBy(e, id)
	}
	return nil
}

func (r *loadReview) add(e *manifest.Entry) error {
	for _, load := range e.Loads {
		if by, removed := r.removed[load.ID]; removed {
			load.Status, load.Note = manifest.Undone, by.String()
		}
		if r.fold && load.File == drop.StreamFile {
			r.extendRun(load)
		} else {
			r.endRun()
			r.hold(load)
		}
	}
	const mostOvertaken = 4 * limits.OpenDrops
	if len(r.held) < 2*mostOvertaken {
		return nil
	}
	return r.pass(len(r.held) - mostOvertaken)
}

func (r *loadReview) hold(load manifest.Load) {
	i, _ := slices.BinarySearchFunc(r.held, load.ID, func(l manifest.Load, id uint64) int { return cmp.Compare(l.ID, id) })
	r.held = slices.Insert(r.held, i, load)
}

func (r *loadReview) pass(n int) error {
	for _, load := range r.held[:n] {
		if err := r.visit(load); err != nil {
			return err
		}
	}
	r.held = slices.Delete(r.held, 0, n)
	return nil
}

func (r *loadReview) extendRun(load manifest.Load) {
	const mostNotes = 3
	if load.Status != r.run.Status {
		r.endRun()
	}
	earlier := r.run
	if r.run = load; r.last != 0 {
		r.run.ID, r.run.Started = min(earlier.ID, load.ID), earlier.Started
		r.run.Rows, r.run.Bytes = earlier.Rows+load.Rows, earlier.Bytes+load.Bytes
	}
	if r.last = max(r.last, load.ID); load.Note != "" {
		r.notes = slices.Insert(slices.DeleteFunc(r.notes, func(note string) bool { return note == load.Note }), 0, load.Note)
		r.notes = r.notes[:min(len(r.notes), mostNotes)]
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
	r.hold(r.run)
	r.last, r.notes = 0, nil
}

func removalBy(e *manifest.Entry, removed uint64) removal {
	by := removal{version: e.Version}
	for _, load := range e.Loads {
		if by.load = load.ID; load.Replaces == removed {
			break
		}
	}
	return by
}

func (r removal) String() string {
	if r.load == 0 {
		return fmt.Sprintf("undone in version %d", r.version)
	}
	return fmt.Sprintf("replaced by load %d", r.load)
}
