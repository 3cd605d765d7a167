package fs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/fs/proc"
	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/idle"
)

const (
	// signalPoll is how often an interrupted caller is checked for a fatal signal.
	// The kernel interrupts a request once, so a later kill goes unannounced.
	signalPoll = 20 * time.Millisecond
	// unseenPatience is how long a read goes on after a signal that may or may not be fatal.
	unseenPatience = time.Second
)

// request is one call from the kernel, and its context. A signal cancels it
// only if the caller is about to die of it: most programs do not expect EINTR
// from a file, but kill -9 should not wait for a query.
type request struct {
	context.Context
	fs     *fileSystem
	caller access.Caller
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

	// relayed says that a later daemon passed the request on. writesInOlder says that its caller is writing its path in an earlier one.
	relayed, writesInOlder bool
	// descriptors is the kernel's lock owner, which comes with writes and closes.
	descriptors uint64

	interrupt <-chan struct{}
	identity  *writers.Caller
	lineage   []proc.ID

	mu       sync.Mutex
	done     chan struct{}
	answered chan struct{}
	finished bool
}

// serve runs one request, logs its failure and gives the kernel's answer.
func (f *fileSystem) serve(interrupt <-chan struct{}, header *fuse.InHeader, handle func(*request) error) fuse.Status {
	if f.isOlder(header.NodeId) && f.older.Ask(handover.Question{Request: handover.Raw(header), Node: header.NodeId}, interrupt) {
		return statusOf(errAnswered)
	}
	f.serving.RLock()
	defer f.serving.RUnlock()
	if f.closed {
		return statusOf(errStopped)
	}
	r := &request{fs: f, thread: proc.ID(header.Pid), interrupt: interrupt, relayed: isClosed(f.replaced)}
	r.actFor(access.Caller{PID: header.Pid, UID: header.Uid, GID: header.Gid, Process: processOf(r.thread)})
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

func (r *request) actFor(caller access.Caller) {
	r.caller = caller
	r.Context = access.WithCaller(context.Background(), caller)
}

func processOf(thread proc.ID) func() uint32 {
	return func() uint32 { return uint32(thread.Process()) }
}

func (r *request) Value(key any) any {
	if key == (access.PathKey{}) {
		return r.path
	}
	return r.Context.Value(key)
}

// writer identifies the caller. A thread of the kernel acts for a client that cannot be seen.
func (r *request) writer() writers.Caller {
	if r.identity == nil {
		r.identity = &writers.Caller{User: r.caller.UID, Signalled: r.signalled}
		if !r.thread.InKernel() {
			r.identity.Thread, r.identity.Process = r.thread, r.thread.Process()
		}
	}
	r.identity.Descriptors = r.descriptors
	return *r.identity
}

func (r *request) signalled(patience time.Duration) bool {
	select {
	case <-r.interrupt:
	case <-time.After(patience):
	}
	return isClosed(r.interrupt)
}

// byServer reports whether the caller is the kernel's NFS server.
func (r *request) byServer() bool { return r.thread != 0 && r.writer().Thread == 0 }

// startSending tells the tree which command the request belongs to, and counts that as busy until done is called.
func (r *request) startSending() (done func()) {
	if r.thread == 0 {
		r.fs.blind(writers.OtherNamespace)
	}
	command, caller := r.fs.policy.Command(r.writer()), r.caller
	caller.Command = command
	r.actFor(caller)
	return command.Sending()
}

// descendsFrom reports whether a process is the caller's, or an ancestor of that.
func (r *request) descendsFrom(process proc.ID) bool {
	if r.lineage == nil {
		if r.thread == process || r.writer().Process == process {
			return true
		}
		r.lineage = r.thread.Lineage()
	}
	return slices.Contains(r.lineage, process)
}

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
	var interrupted time.Time
	replaced := r.fs.replaced // after which the kernel's word of a signal goes to the next daemon
	if r.relayed {
		replaced = nil
	}
	for {
		select {
		case <-r.answered:
			return
		case <-r.fs.alive.Done():
			close(r.done)
			return
		case <-interrupt:
			interrupted = time.Now()
		case <-replaced:
			replaced = nil
		case <-recheck:
		}
		if !isClosed(r.answered) && r.givesUp(interrupted) {
			close(r.done)
			return
		}
		interrupt, recheck = nil, time.After(signalPoll)
	}
}

// givesUp decides on an interrupted request. If the signal cannot be seen, a read fails, which its caller
// can repeat; a change runs to its end, since a harmless signal must not lose a file.
func (r *request) givesUp(interrupted time.Time) bool {
	if interrupted.IsZero() && r.impatient { // only a look can tell
		return r.thread.Signalled() != proc.No
	}
	doomed := r.thread.Doomed()
	return r.impatient || doomed == proc.Yes || doomed == proc.CannotSee && r.action == access.Read && !interrupted.IsZero() && time.Since(interrupted) >= unseenPatience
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
