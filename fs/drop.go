package fs

import (
	"context"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views"
)

// drop is a file on its way into a Sink, and the handle that writes it.
type drop struct {
	fs     *fileSystem
	node   *node
	path   string
	inode  uint64
	opener proc.ID
	watch  *proc.Watch
	// newestAtOpen is the last thread that had started when the file was opened.
	newestAtOpen proc.ID
	// ctx carries the opener's identity and is never cancelled.
	ctx context.Context
	// done closes once the file has taken effect or been rejected.
	done chan struct{}

	// mu orders calls to sink. It is taken before fs.mu.
	mu   sync.Mutex
	sink views.Sink // nil once finished
	// failed is final. verdict is Prepare's answer, and holds while judged does.
	failed  error
	judged  bool
	verdict error

	// fs.mu guards the rest, so that lookups never wait behind a write.
	// writers and handles change under both locks.
	writers  processSet
	handles  int
	closing  closing
	unlinked bool
}

func (f *fileSystem) Create(interrupt <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		creator, err := dirAble[views.Creator](r, in.NodeId, name, "a file cannot be made here")
		if err != nil {
			return err
		}
		r.actAs(r.process())
		sink, err := f.createSink(r, creator, name)
		if err != nil {
			return err
		}
		d := f.newDrop(r, sink)
		f.mu.Lock()
		n := f.addNode(r.path, written)
		// Its own number tells this file's descriptors from those of a namesake.
		n.inode = f.inodeOf(r.path + "/" + strconv.FormatUint(n.id, 10))
		n.attr = views.Attr{Mode: 0o600, ModTime: time.Now()}
		d.attach(n)
		f.fillEntry(&out.EntryOut, n)
		f.mu.Unlock()
		out.Fh, out.OpenFlags = f.addHandle(d), fuse.FOPEN_DIRECT_IO
		return nil
	})
}

// createSink does not let files that are closed, and only await their commit,
// count against the limit on open ones.
func (f *fileSystem) createSink(r *request, creator views.Creator, name string) (views.Sink, error) {
	options := views.WriteOptions{Hold: f.replacesGhost(r, name)}
	sink, err := creator.Create(r, name, options)
	if fault.KindOf(err) != fault.Busy {
		return sink, err
	}
	if err := f.settle(r, func(*drop) bool { return true }); err != nil {
		return nil, err
	}
	return creator.Create(r, name, options)
}

// rewrite opens an existing file for writing.
func (f *fileSystem) rewrite(r *request, n *node, file views.Rewriter, keep bool) (handle, error) {
	sink, err := file.Rewrite(r, views.WriteOptions{Keep: keep})
	if err != nil {
		return nil, err
	}
	d := f.newDrop(r, sink)
	f.mu.Lock()
	defer f.mu.Unlock()
	if !keep || n.size == placeholderSize {
		n.size = 0
	}
	d.attach(n)
	return d, nil
}

// reopen opens a file that is being written, as `tee /dev/stdout` does.
func (f *fileSystem) reopen(r *request, d *drop, flags uint32) (handle, error) {
	switch {
	case !wantsToWrite(flags) && d == nil:
		return nil, errNoSuchName
	case !wantsToWrite(flags):
		return dropReader{d}, nil
	case d == nil || !d.addHandle():
		// The earlier file has gone, so the kernel should create a new one.
		f.dismissGhost(r)
		return nil, errLookAgain
	}
	if flags&syscall.O_TRUNC != 0 {
		if err := d.truncate(r, 0); err != nil {
			d.release()
			return nil, err
		}
	}
	return d, nil
}

func (f *fileSystem) newDrop(r *request, sink views.Sink) *drop {
	opener := proc.ID(r.caller.PID)
	return &drop{
		fs: f, path: r.path, sink: sink, ctx: r.Context, done: make(chan struct{}),
		opener: opener, watch: opener.Watch(), handles: 1,
		newestAtOpen: proc.Newest(), writers: processSet{opener: true},
	}
}

// attach needs fs.mu.
func (d *drop) attach(n *node) {
	d.node, d.inode = n, n.inode
	n.kind, n.drop = written, d
	d.fs.drops[d] = struct{}{}
}

func (d *drop) addHandle() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	if d.handles == 0 {
		return false
	}
	d.handles++
	return true
}

func (d *drop) write(r *request, p []byte, off int64) error {
	if seesAllTables(d.path) { // a view may name the columns of a file that has just been closed
		if err := d.fs.settle(r, func(other *drop) bool { return other != d }); err != nil {
			return err
		}
	}
	return d.change(r, func(size int64) (int64, error) {
		return max(size, off+int64(len(p))), d.sink.WriteAt(r, p, off)
	})
}

func (d *drop) truncate(r *request, size int64) error {
	return d.change(r, func(int64) (int64, error) { return size, d.sink.Truncate(r, size) })
}

// change applies a write that gives the file a new size, and takes back any
// guess that the writer had finished.
func (d *drop) change(r *request, apply func(size int64) (int64, error)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failed != nil {
		return d.failed
	} else if d.handles == 0 {
		return errLookAgain
	}
	writer := r.process()
	r.actAs(writer)
	d.judged, d.verdict = false, nil
	d.fs.mu.Lock()
	d.writers[writer] = true
	d.closing = closing{}
	size := d.node.size
	d.fs.mu.Unlock()

	err := guard(func() (err error) {
		size, err = apply(size)
		return err
	})
	if d.failed = d.fs.log(r.Context, d.path, explainCancel(err)); d.failed == nil {
		d.fs.mu.Lock()
		d.node.size = size
		d.fs.mu.Unlock()
	}
	return d.failed
}

func (d *drop) read(r *request, p []byte, off int64) (int, error) {
	r.path = d.path
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sink == nil {
		return 0, fault.Denied.Errorf("this file has been handed over and can no longer be read back")
	}
	return d.sink.ReadAt(r, p, off)
}

func (d *drop) failure() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failed
}

// dropReader reads a file that is being written, without holding up its commit.
type dropReader struct{ drop *drop }

func (h dropReader) read(r *request, p []byte, off int64) (int, error) { return h.drop.read(r, p, off) }
func (dropReader) release()                                            {}

// ownDrop finds the file that the caller is writing at r.path. Other processes
// do not see it, so that two can send files of one name at the same time.
func (f *fileSystem) ownDrop(r *request) *drop {
	var namesakes []*drop
	f.mu.Lock()
	for d := range f.drops {
		if d.path == r.path && !d.unlinked {
			namesakes = append(namesakes, d)
		}
	}
	f.mu.Unlock()
	if len(namesakes) == 0 {
		return nil
	}
	process := r.process()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, d := range namesakes {
		if process != 0 && d.writers[process] {
			return d
		}
	}
	return nil
}

func (f *fileSystem) enterOwnDrop(r *request, out *fuse.EntryOut) bool {
	d := f.ownDrop(r)
	if d == nil {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes[d.node.id], f.latest[d.path] = d.node, d.node
	f.fillEntry(out, d.node)
	return true
}

// disownDrop unlinks the caller's own open file, which then never takes effect.
func (f *fileSystem) disownDrop(r *request) bool {
	d := f.ownDrop(r)
	if d == nil {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	d.unlinked = true
	return true
}
