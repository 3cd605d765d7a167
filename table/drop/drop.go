package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/spool"
	"example.com/tablefs/segment/staging"
)

// eagerAttempts bounds the conversions that start while bytes still arrive.
// After that the file is converted at Prepare only, or a writer that seeks all
// the time would have it parsed once for every write.
const eagerAttempts = 3

// Drop is one file being written. Its methods are called one at a time, and the
// last call is Commit or Abort.
type Drop struct {
	to   Destination
	name string
	// area is where the file is kept, unread, when it is committed, or 0 if it loads.
	area     manifest.Area
	started  time.Time
	appended bool
	job      *job.Job

	stage    *staging.Stage
	spool    *spool.File
	size     atomic.Int64
	holder   atomic.Pointer[string]
	room     room
	recorded atomic.Bool // the table's log has it
	lost     error       // why the spool lacks some of what was written

	attempt  *attempt
	restarts int
	sealed   bool // Prepare has been called since the last change
	prepared *segment.Prepared
	kept     *manifest.Kept // a waiting file as it was last prepared
}

// Begin starts a file that loads when it is committed.
func (to Destination) Begin(name string) (*Drop, error) { return to.begin(name, 0) }

// BeginAppending is Begin for a writer that means to add to the last file of the name, if there was one.
func (to Destination) BeginAppending(name string) (*Drop, error) {
	d, err := to.Begin(name)
	if err == nil {
		d.appended = true
	}
	return d, err
}

// BeginWaiting starts a file that waits for a rename.
func (to Destination) BeginWaiting(name string) (*Drop, error) {
	return to.begin(name, manifest.AreaWaiting)
}

// BeginIgnored starts a file that is kept among the removed ones, and never rejected.
func (to Destination) BeginIgnored(name string) (*Drop, error) {
	return to.begin(name, manifest.AreaRemoved)
}

func (to Destination) begin(name string, area manifest.Area) (_ *Drop, err error) {
	d := &Drop{to: to, name: name, area: area, started: time.Now(), stage: to.Table.NewStage(name, to.Sender.User)}
	if err := d.requireRoom(0); errors.Is(err, fault.OverQuota) {
		to.Table.Dir.Events.Add(event.Entry{Event: string(manifest.Rejected), Table: to.Table.Name(), File: name, UID: &to.Sender.User, Kind: fault.Code(err)})
		return nil, err
	}
	if err := to.Intake.admit(d); err != nil {
		return nil, err
	}
	d.job = to.Table.Store.Jobs().New(job.Load, to.Sender)
	if d.spool, err = d.stage.Spool(); err != nil {
		d.end()
		return nil, err
	}
	if d.loads() && !isKind(name, loader.Binary) {
		d.spool.Bypass()
	}
	return d, nil
}

func (d *Drop) loads() bool { return d.area == 0 }

// RowEnds holds the bytes with which a row can end, if the start of the file could load as if it were all.
func (d *Drop) RowEnds() string {
	if !d.loads() {
		return ""
	}
	return rowEnds(d.name)
}

// HeldBy names, for the list of loads, a process that keeps the file open. It may be called at any time.
func (d *Drop) HeldBy(holder string) { d.holder.Store(&holder) }

// WriteAt takes all of p. It fails once the file is known to be bad, but still
// keeps the bytes, so that the file is rejected as it was sent.
func (d *Drop) WriteAt(ctx context.Context, p []byte, off int64) error {
	if len(p) == 0 {
		return nil
	}
	inOrder := off == d.size.Load()
	if err := d.reopen(inOrder); err != nil {
		return err
	}
	if err := d.grow(max(d.size.Load(), off+int64(len(p)))); err != nil {
		return err
	}
	if _, err := d.spool.WriteAt(p, off); err != nil {
		d.lost = err
		return err
	}
	d.size.Store(max(d.size.Load(), off+int64(len(p))))
	if d.attempt == nil && d.loads() && d.restarts < eagerAttempts {
		d.attempt = d.startAttempt()
	}
	if d.attempt == nil {
		return nil
	}
	d.attempt.source.advance(d.size.Load(), false)
	d.attempt.source.pace(ctx, d.attempt.done)
	return d.attempt.failure()
}

// Truncate changes the file's length.
func (d *Drop) Truncate(_ context.Context, size int64) error {
	if size == d.size.Load() {
		return nil
	}
	if err := d.reopen(false); err != nil {
		return err
	}
	if err := d.grow(size); err != nil {
		return err
	}
	if err := d.spool.Truncate(size); err != nil {
		d.lost = err
		return err
	}
	d.size.Store(size)
	return nil
}

// ReadAt reads back what was written.
func (d *Drop) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	return d.spool.ReadAt(p, off)
}

// reopen gets ready for a change to the spool, undoing what that makes stale.
func (d *Drop) reopen(appends bool) error {
	if d.lost = cmp.Or(d.lost, d.job.Err()); d.lost != nil {
		return d.lost
	}
	if !appends {
		// The spool may have holes now, which must not be taken for bad data.
		d.restarts = eagerAttempts
	}
	if d.lost = d.unprepare(); d.lost != nil {
		return d.lost
	}
	if d.attempt != nil && (d.sealed || !appends) {
		d.stopAttempt()
		d.restarts++
	}
	d.sealed = false
	d.recorded.Store(false)
	return nil
}

// Withdraw undoes a Prepare. The converted rows are kept for the next.
func (d *Drop) Withdraw(context.Context) error {
	d.lost = cmp.Or(d.lost, d.unprepare())
	return d.lost
}

func (d *Drop) unprepare() error {
	prepared := d.prepared
	if d.prepared = nil; prepared == nil {
		return nil
	}
	return prepared.Abort()
}

// Resume starts the file with the bytes of a kept one.
func (d *Drop) Resume(kept manifest.Kept) error {
	content, err := inbox.Of(d.to.Table).Open(kept)
	if err != nil {
		return err
	}
	size, err := io.Copy(io.NewOffsetWriter(d.spool, 0), io.NewSectionReader(content, 0, kept.Size))
	d.size.Store(size)
	return errors.Join(err, content.Close())
}

// Prepare does all that can fail and makes the outcome durable. Whether or not
// it succeeds, a later change to the file undoes it.
func (d *Drop) Prepare(ctx context.Context) error {
	// Shells close a descriptor of the file before they write its first byte,
	// and an empty file has nothing to lose, so it is left to Commit.
	if d.size.Load() == 0 && d.loads() {
		if d.to.Overwrite && d.lost == nil {
			return noRowsToOverwrite(d.name) // only a failed close tells cp
		}
		return d.lost
	}
	err := d.prepare(ctx)
	if d.recorded.Store(err == nil); err == nil && d.prepared != nil {
		d.prepared.Acknowledge() // the writer is about to be told of success
	}
	return err
}

func (d *Drop) prepare(ctx context.Context) (err error) {
	if d.lost != nil || d.prepared != nil {
		return d.lost
	}
	if !d.loads() {
		return d.keep(ctx)
	}
	if d.attempt == nil {
		d.attempt = d.startAttempt()
	}
	d.sealed = true
	err = d.attempt.finish(ctx, d.size.Load())
	if d.lost = d.spool.Flush(); d.lost != nil || err != nil {
		return cmp.Or(d.lost, err)
	}
	if err = d.job.Do(ctx, func(ctx context.Context) (err error) {
		d.prepared, err = d.attempt.prepare(ctx)
		return err
	}); err != nil {
		d.stopAttempt()
	}
	return err
}

func (d *Drop) keep(ctx context.Context) error {
	if d.sealed {
		return nil
	}
	kept, err := inbox.Of(d.to.Table).Keep(ctx, d.stage, d.area, d.name)
	if err == nil {
		d.kept, d.sealed = &kept, true
	}
	return err
}

// Commit makes the file take effect. It cannot fail after Prepare; without
// that, a file that fails here is rejected.
func (d *Drop) Commit(ctx context.Context) error {
	if err := d.prepare(ctx); err != nil {
		return errors.Join(err, d.Abort(ctx, err))
	}
	if d.prepared != nil {
		d.prepared.Commit()
	}
	d.end()
	return nil
}

// Abort undoes any Prepare and keeps the bytes as a rejected file.
func (d *Drop) Abort(ctx context.Context, cause error) (err error) {
	defer d.end()
	if d.area == manifest.AreaRemoved {
		return nil
	}
	if cause == nil {
		cause = fault.BadData.Errorf("%q was abandoned by its writer; send it again", d.name)
	}
	// The bytes may be someone's only copy, so a caller that is leaving does not stop this.
	ctx = context.WithoutCancel(ctx)
	undoErr := d.unprepare()
	d.stopAttempt()
	if lost := d.spool.Flush(); lost != nil && !errors.Is(cause, lost) {
		cause = fmt.Errorf("%w; only its start could be kept: %w", cause, lost)
	}
	record := refused(d.record(), cause)
	if d.kept != nil && d.sealed {
		_, err = inbox.Of(d.to.Table).RejectKept(ctx, *d.kept, record, cause.Error())
		return err
	}
	if _, err = inbox.Of(d.to.Table).Reject(ctx, d.stage, record, cause.Error()); err == nil && d.kept != nil {
		err = inbox.Of(d.to.Table).Remove(ctx, *d.kept)
	}
	return errors.Join(undoErr, err)
}

func (d *Drop) record() manifest.Load {
	return manifest.Load{File: d.name, Bytes: d.size.Load(), Started: d.started, UID: d.to.Sender.User, Extra: extra{Appended: d.appended}.encode()}
}

func (d *Drop) stopAttempt() {
	if d.attempt != nil {
		d.attempt.stop()
		d.attempt = nil
	}
}

func (d *Drop) end() {
	d.stopAttempt()
	d.job.Close()
	d.to.Intake.free(d.stage)
	d.to.Intake.dismiss(d)
}
