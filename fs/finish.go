package fs

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/views/vfs"
)

var (
	errCutShort  = fault.BadData.Errorf("the writer or the mount was stopped before the file was accepted; send it again")
	errUnlinked  = fault.BadData.Errorf("the file was removed while it was being written")
	errUnmounted = fault.BadData.Errorf("the store was unmounted while the file was being written; send it again")
)

// flush handles one close. If it seems to be the last, the file is prepared, so
// that close can return its error. It is never committed here, because the
// guess is sometimes wrong.
func (d *drop) flush(r *request) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.handles == 0 {
		return d.failed
	}
	advice := d.watch.Closed(r.writer())
	if d.failed == nil {
		d.failed = d.fs.log(d.ctx, d.path, advice.Failure)
	}
	d.heldBy(advice.Holder)
	if advice.Prepare && d.failed == nil && d.verdict == nil && !d.isUnlinked() {
		if err := d.prepare(r); !advice.Ending || !errors.Is(err, context.Canceled) {
			d.setVerdict(err)
		}
	}
	if advice.Last {
		d.watch.Closing(d.judged)
	}
	if !advice.Prepare {
		return d.failed
	}
	return cmp.Or(d.failed, d.verdict)
}

func (d *drop) isUnlinked() bool {
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	return d.unlinked
}

func (d *drop) heldBy(holder string) {
	if loader, ok := d.sink.(vfs.Loader); ok && holder != "" {
		loader.HeldBy(holder)
	}
}

func (d *drop) prepare(ctx context.Context) error {
	if err := d.watch.Whole(); err != nil {
		return err
	}
	return guard(func() error { return d.sink.Prepare(ctx) })
}

func (d *drop) setVerdict(err error) {
	d.judged, d.verdict = true, d.fs.log(d.ctx, d.path, explainCancel(err))
}

// explainCancel gives a reason that can stand beside a rejected file.
func explainCancel(err error) error {
	if errors.Is(err, context.Canceled) {
		return errCutShort
	}
	return err
}

// withdrawIfOverdue undoes the preparing of a file that has turned out to be still
// open. Left so, it would hold up other processes, and load after a crash.
func (d *drop) withdrawIfOverdue() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.watch.Overdue() {
		return
	}
	if holder := d.watch.StillOpen(); holder != "" {
		d.heldBy(holder)
		event.Log(slog.LevelWarn, "unfinished", slog.String("path", d.path), slog.String("holder", holder))
	}
	if d.judged && d.failed == nil {
		d.failed = d.fs.log(d.ctx, d.path, guard(func() error { return d.sink.Withdraw(d.ctx) }))
	}
	d.judged, d.verdict = false, nil
}

func (d *drop) release() { d.letGo(1, nil) }

// letGo gives up some handles. After the last, the file is rejected for cause, if there is one, or else judged.
func (d *drop) letGo(handles int, cause error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fs.mu.Lock()
	held := d.handles > 0
	d.handles -= min(handles, d.handles)
	last := held && d.handles == 0
	d.fs.mu.Unlock()
	if last {
		d.failed = cmp.Or(d.failed, cause)
		d.watch.Released()
		d.sent()
		d.fs.background.Go(d.finish)
	}
}

// finish commits or rejects the file.
func (d *drop) finish() {
	defer close(d.done)
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.watch.Close()
	err := d.fs.log(d.ctx, d.path, d.judge())
	if err == nil {
		// One that has since been written again may have to wait for this one.
		_ = await(d.ctx, slices.DeleteFunc(d.earlier, func(other *drop) bool { return !other.watch.SeemsFinished() }))
		err = d.fs.log(d.ctx, d.path, guard(func() error { return d.sink.Commit(d.ctx) }))
	} else {
		_ = d.fs.log(d.ctx, d.path, guard(func() error { return d.sink.Abort(d.ctx, err) }))
	}
	d.sink, d.earlier, d.failed = nil, nil, err

	owners := d.watch.Writers()
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	delete(d.fs.drops, d)
	d.node.drop = nil
	if err == nil {
		d.fs.ghosts.linger(d.node, owners...)
	}
}

// judge returns the reason to reject a released file, if there is one.
func (d *drop) judge() error {
	switch {
	case d.failed != nil:
		return d.failed
	case d.isUnlinked():
		return errUnlinked
	case !d.judged:
		d.setVerdict(d.prepare(wait.Unless(d.ctx, d.fs.overstayed)))
	}
	// Other processes wait for a prepared file for a few seconds from its last Prepare.
	remind := func() {
		if _, loads := d.sink.(vfs.Loader); loads && d.verdict == nil {
			d.setVerdict(d.prepare(d.ctx))
		}
	}
	// An interruption explains a torn last row better than the row does.
	interrupted := d.watch.Await(d.verdict != nil, remind)
	return cmp.Or(interrupted, d.verdict)
}
