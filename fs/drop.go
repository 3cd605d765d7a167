package fs

import (
	"context"
	"path"
	"sync"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/fs/proc"
	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

// drop is a file on its way into a Sink, and the handle that writes it.
type drop struct {
	fs    *fileSystem
	node  *node
	path  string
	watch *writers.File
	// ctx carries the opener's identity and is never cancelled.
	ctx context.Context
	// byServer says that the kernel's NFS server has it open, which reports no close.
	byServer bool
	// sent tells the policy that the opener has finished sending, and done closes once the file has taken effect or been rejected.
	sent func()
	done chan struct{}

	// earlier holds the table's files that were finished when this one was opened. They commit first.
	earlier []*drop

	// mu orders calls to sink and watch. It is taken before fs.mu.
	mu   sync.Mutex
	sink vfs.Sink // nil once finished
	// failed is final. verdict is Prepare's answer, and holds while judged does.
	failed  error
	judged  bool
	verdict error

	// fs.mu guards the rest, so that lookups never wait behind a write.
	// handles changes under both locks.
	handles  int
	unlinked bool
}

// startDrop makes a node that of a file being written. sink is called with the opener's identity.
func startDrop(r *request, n *node, size int64, sink func() (vfs.Sink, error)) (*drop, error) {
	d := &drop{fs: r.fs, node: n, path: r.path, sent: r.startSending(), done: make(chan struct{}), handles: 1, byServer: r.byServer()}
	sameTable := visibleFrom(d.path)
	d.earlier = r.fs.dropsWhere(func(other *drop) bool { return sameTable(other) && other.watch.SeemsFinished() })
	var err error
	if d.sink, err = sink(); err != nil {
		d.sent()
		return nil, err
	}
	var rowEnds string
	if loader, ok := d.sink.(vfs.Loader); ok {
		rowEnds = loader.RowEnds()
	}
	d.ctx, d.watch = r.Context, r.fs.policy.Open(r.writer(), proc.File{Name: path.Base(r.path), Inode: n.inode}, rowEnds)
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	n.kind, n.drop, n.size = written, d, size
	r.fs.drops[d] = struct{}{}
	return d, nil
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
		if err := settle(r, func(other *drop) bool { return other != d }); err != nil {
			return err
		}
	}
	return d.change(r, func(size int64) (int64, error) {
		if off == atTheEnd {
			off = size
		}
		d.watch.Wrote(r.writer(), p, off)
		return max(size, off+int64(len(p))), d.sink.WriteAt(r, p, off)
	})
}

func (d *drop) truncate(r *request, size int64) error {
	return d.change(r, func(int64) (int64, error) {
		d.watch.Truncated(r.writer(), size)
		return size, d.sink.Truncate(r, size)
	})
}

// change applies a write that gives the file a new size.
func (d *drop) change(r *request, apply func(size int64) (int64, error)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.failed != nil:
		return d.failed
	case d.handles == 0:
		return errLookAgain
	case d.fs.alive.Err() != nil:
		d.failed = d.fs.log(d.ctx, d.path, errUnmounted)
		return d.failed
	}
	d.judged, d.verdict = false, nil
	d.fs.mu.Lock()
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

// sync has nothing to sync: part of a file never takes effect, and the whole is durable when
// close returns. An NFS client sends one as it closes, so its next command waits for the release.
func (d *drop) sync() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byServer && d.handles > 0 {
		d.watch.Closing(false)
	}
	return d.failed
}

// dropReader reads a file that is being written, without holding up its commit.
type dropReader struct{ drop *drop }

func (h dropReader) read(r *request, p []byte, off int64) (int, error) { return h.drop.read(r, p, off) }
func (dropReader) release()                                            {}

// ownDrop finds the file that the caller is writing at r.path. Other processes
// do not see it, so that two can send files of one name at the same time.
func ownDrop(r *request) *drop {
	for _, d := range r.fs.dropsWhere(func(d *drop) bool { return d.path == r.path && !d.unlinked }) {
		if d.watch.WrittenBy(r.writer().ID()) {
			return d
		}
	}
	return nil
}

// disownDrop unlinks the caller's own open file, which then never takes effect.
func disownDrop(r *request) bool {
	d := ownDrop(r)
	if d == nil {
		return askOlder(r, handover.Question{Path: r.path, Removes: true})
	} else if !r.writer().ID().Seen() {
		return false
	}
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	d.unlinked = true
	return true
}
