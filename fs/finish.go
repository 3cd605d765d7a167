package fs

import (
	"cmp"
	"context"
	"errors"

	"example.com/tablefs/internal/fault"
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
	if d.sink == nil {
		return d.failed
	}
	closer := r.process()
	r.actAs(closer)
	contributed := d.writers[closer]
	// Once the writer has been told of success, no bystander's end can undo it.
	if d.failed == nil && (contributed || !d.judged) {
		d.failed = d.fs.log(d.ctx, d.path, death(r.thread.Exit(r.caller.UID), contributed))
	}
	if d.judged && d.failed == nil {
		return d.verdict
	}
	if d.stillHeld(closer) {
		return d.failed
	}
	if d.failed == nil && d.worthPreparing() {
		d.prepare(r)
	}
	d.fs.mu.Lock()
	d.closing.begin()
	d.fs.mu.Unlock()
	return cmp.Or(d.failed, d.verdict)
}

// worthPreparing is false for a file that was unlinked, and for an empty one
// whose opener cannot be examined: that close is most likely a shell's dup2.
func (d *drop) worthPreparing() bool {
	d.fs.mu.Lock()
	unlinked, empty := d.unlinked, d.node.size == 0
	d.fs.mu.Unlock()
	return !unlinked && (!empty || d.opener.Visible())
}

func (d *drop) prepare(ctx context.Context) {
	err := guard(func() error { return d.sink.Prepare(ctx) })
	d.judged, d.verdict = true, d.fs.log(d.ctx, d.path, explainCancel(err))
}

// explainCancel gives a reason that can stand beside a rejected file.
func explainCancel(err error) error {
	if errors.Is(err, context.Canceled) {
		return errCutShort
	}
	return err
}

func (d *drop) release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	if d.handles--; d.handles == 0 {
		d.closing.begin()
		d.closing.released = true
		stopping := d.fs.alive.Err() != nil
		d.fs.background.Go(func() { d.finish(stopping) })
	}
}

// finish commits or rejects the file. stopping says that no RELEASE came, so
// only a file that is already prepared is known to be whole.
func (d *drop) finish(stopping bool) {
	defer close(d.done)
	defer d.watch.Close()
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.judge(stopping)
	if err == nil {
		err = d.fs.log(d.ctx, d.path, guard(func() error { return d.sink.Commit(d.ctx) }))
	} else {
		cause := d.fs.log(d.ctx, d.path, err)
		_ = d.fs.log(d.ctx, d.path, guard(func() error { return d.sink.Abort(d.ctx, cause) }))
	}
	d.sink = nil

	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	delete(d.fs.drops, d)
	d.node.drop = nil
	if err == nil {
		d.fs.linger(d.node, d.writers)
	}
}

// judge returns the reason to reject a released file, if there is one.
func (d *drop) judge(stopping bool) error {
	grace, endGrace := context.WithTimeout(d.fs.alive, longestGrace)
	defer endGrace()
	d.fs.mu.Lock()
	unlinked := d.unlinked
	if d.closing.endGrace = endGrace; d.closing.vouched {
		endGrace()
	}
	d.fs.mu.Unlock()
	switch {
	case d.failed != nil:
		return d.failed
	case unlinked:
		return errUnlinked
	case !d.judged && stopping:
		return errUnmounted
	case !d.judged:
		d.prepare(d.ctx)
	}
	// An interruption explains a torn last row better than the row does.
	return cmp.Or(lateDeath(d.watch.Program(), awaitExit(grace, d.watch)), d.verdict)
}
