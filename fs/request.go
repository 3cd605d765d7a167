package fs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
	"example.com/tablefs/views"
)

// signalPoll is how often an interrupted caller is checked for a fatal signal.
// The kernel interrupts a request once, so a later kill goes unannounced.
const signalPoll = 20 * time.Millisecond

// request is one call from the kernel, and its context. A signal cancels it
// only if the caller is about to die of it: most programs do not expect EINTR
// from a file, but kill -9 should not wait for a query.
type request struct {
	context.Context
	fs     *fileSystem
	caller views.Caller
	thread proc.ID
	// path names the file in the error log.
	path string
	// impatient lets any signal cancel, for a read that may block for ever.
	impatient bool
	// action is what a guest must be permitted, and role what it has been granted.
	action access.Action
	role   access.Role
	// changes says that the request may commit something.
	changes bool

	interrupt <-chan struct{}
	lineage   []proc.ID

	mu       sync.Mutex
	done     chan struct{}
	answered chan struct{}
	finished bool
}

// serve runs one request, logs its failure and gives the kernel's answer.
func (f *fileSystem) serve(interrupt <-chan struct{}, header *fuse.InHeader, handle func(*request) error) fuse.Status {
	f.serving.RLock()
	defer f.serving.RUnlock()
	if f.alive.Err() != nil {
		return statusOf(errStopped)
	}
	r := &request{fs: f, thread: proc.ID(header.Pid), interrupt: interrupt}
	r.actFor(views.Caller{PID: header.Pid, UID: header.Uid, GID: header.Gid})
	defer r.finish()
	defer f.sweepSoon()
	defer idle.Stir()
	err := guard(func() error { return handle(r) })
	if r.changes {
		f.repeats.changedBy(r)
	}
	if errors.Is(err, context.Canceled) && r.Err() != nil && f.alive.Err() == nil {
		return fuse.EINTR
	}
	return statusOf(f.log(r.Context, r.path, err))
}

// log reports a failure, and returns it marked so that it is reported once.
func (f *fileSystem) log(ctx context.Context, path string, err error) error {
	if err == nil || !worthLogging(err) {
		return err
	}
	f.tree.Report(ctx, path, err)
	return logged{err}
}

// guard turns a panic into an error.
func guard(call func() error) (err error) {
	defer fault.Recover(&err)
	return call()
}

func (r *request) actFor(caller views.Caller) {
	r.caller = caller
	r.Context = views.WithCaller(context.Background(), caller)
}

// actAs names the caller by its process rather than its thread.
func (r *request) actAs(process proc.ID) {
	r.actFor(views.Caller{PID: uint32(process), UID: r.caller.UID, GID: r.caller.GID})
}

// descendsFrom reports whether a process is the caller's, or an ancestor of that.
func (r *request) descendsFrom(process proc.ID) bool {
	if r.lineage == nil {
		if r.thread == process || r.process() == process {
			return true
		}
		r.lineage = r.thread.Lineage()
	}
	return slices.Contains(r.lineage, process)
}

func (r *request) process() proc.ID { return r.thread.Process() }

// Done starts watching for signals on first use, which spares most requests a
// goroutine.
func (r *request) Done() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done == nil {
		r.done = make(chan struct{})
		if !r.finished {
			r.answered = make(chan struct{})
			go r.watch()
		}
	}
	return r.done
}

func (r *request) Err() error {
	r.mu.Lock()
	done := r.done
	undisturbed := r.finished || !isClosed(r.interrupt) && r.fs.alive.Err() == nil
	r.mu.Unlock()
	if done == nil && !undisturbed {
		r.Done()
	}
	if isClosed(done) {
		return context.Canceled
	}
	return nil
}

func (r *request) watch() {
	interrupt := r.interrupt
	var recheck <-chan time.Time
	for {
		select {
		case <-r.answered:
			return
		case <-r.fs.alive.Done():
			close(r.done)
			return
		case <-interrupt:
		case <-recheck:
		}
		if !isClosed(r.answered) && (r.impatient || r.thread.Doomed()) {
			close(r.done)
			return
		}
		interrupt, recheck = nil, time.After(signalPoll)
	}
}

func (r *request) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	if r.answered != nil {
		close(r.answered)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
