package fs

import (
	"path"
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

const noNewFile = "a file cannot be made here"

func (f *fileSystem) Create(interrupt <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		creator, err := dirAble[vfs.Creator](r, in.NodeId, name, noNewFile)
		if err != nil {
			return err
		}
		n := f.newFileNode(r.path)
		n.provisional = in.Mode&0o777 == 0o600 && in.Flags&syscall.O_EXCL == 0
		d, err := createDrop(r, n, creator, vfs.WriteOptions{Wait: f.ghosts.replaces(r, name), Append: appends(in.Flags)})
		if err != nil {
			return err
		}
		f.enterNode(n, &out.EntryOut)
		f.visit(n.id, 1, false)
		out.Fh, out.OpenFlags = f.addHandle(d), fuse.FOPEN_DIRECT_IO
		return nil
	})
}

// appends reports whether a file is opened as by >>.
func appends(flags uint32) bool {
	return flags&(syscall.O_APPEND|syscall.O_TRUNC|syscall.O_EXCL) == syscall.O_APPEND
}

// Mknod is how the NFS server makes a file. Nothing is stored until it is opened.
func (f *fileSystem) Mknod(interrupt <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		if _, err := dirAble[vfs.Creator](r, in.NodeId, name, noNewFile); err != nil {
			return err
		} else if in.Mode&syscall.S_IFMT != syscall.S_IFREG {
			return fault.Denied.Errorf("only regular files can be made here")
		}
		n := f.newFileNode(r.path)
		n.unopened = true
		f.enterNode(n, out)
		maker := r.writer().ID()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.ghosts.linger(n, maker)
		return nil
	})
}

// createDrop does not let files that are closed, and only await their commit,
// count against the limit on open ones.
func createDrop(r *request, n *node, creator vfs.Creator, options vfs.WriteOptions) (*drop, error) {
	return startDrop(r, n, 0, func() (vfs.Sink, error) {
		name := path.Base(r.path)
		sink, err := creator.Create(r, name, options)
		if fault.KindOf(err) != fault.Busy {
			return sink, err
		}
		if err := settle(r, func(*drop) bool { return true }); err != nil {
			return nil, err
		}
		return creator.Create(r, name, options)
	})
}

// rewritable is a file that can be opened for writing.
type rewritable interface {
	vfs.File
	vfs.Rewriter
}

func rewrite(r *request, n *node, file rewritable, flags uint32) (_ *drop, err error) {
	var size int64
	keep := flags&syscall.O_TRUNC == 0
	if keep {
		if size, err = file.Size(r); err != nil {
			return nil, err
		}
	}
	return startDrop(r, n, size, func() (vfs.Sink, error) { return file.Rewrite(r, vfs.WriteOptions{Keep: keep}) })
}

// reopen opens the node of a file that is being written, as `tee /dev/stdout` does, or has been.
func reopen(r *request, n *node, state *node, flags uint32) (handle, error) {
	switch {
	case !wantsToWrite(flags) && state.drop == nil && r.byServer():
		return nil, errLookAgain
	case !wantsToWrite(flags) && state.drop == nil:
		return nil, errNoSuchName
	case !wantsToWrite(flags):
		return dropReader{state.drop}, nil
	case state.faint, state.unopened && !state.waits:
		if !appends(flags) {
			flags = 0
		}
		return openDrop(r, n, flags)
	case flags&syscall.O_TRUNC == 0 && (state.drop == nil || state.drop.watch.IsClosing()):
		return &deferredDrop{fs: r.fs, node: n, flags: flags}, nil
	}
	d, err := openDrop(r, n, flags)
	if err == nil && flags&syscall.O_TRUNC != 0 {
		if err = d.truncate(r, 0); err != nil {
			d.release()
		}
	}
	return d, err
}

// openDrop joins the file that is being written at a node. If that has gone, it
// continues what waits under the name, or else starts a new file. It cannot leave
// that to another lookup, because Samba and NFS open a node without its name.
func openDrop(r *request, n *node, flags uint32) (*drop, error) {
	if _, _, err := anyNodeOf(r, n.id); err != nil { // sets r.path, which a write lacks
		return nil, err
	}
	opening := &r.fs.opening[n.id%uint64(len(r.fs.opening))]
	opening.Lock()
	r.fs.mu.Lock()
	d, waits := n.drop, n.waits
	n.unopened, n.faint = false, false
	r.fs.mu.Unlock()
	if d != nil {
		opening.Unlock()
		if d.addHandle() {
			return d, nil
		}
		d.watch.Vouch()
		if err := await(r, []*drop{d}); err != nil {
			return nil, err
		} else if !isClosed(d.done) {
			return nil, fault.Busy.Errorf("the last file of this name is still being loaded; try again")
		}
		return openDrop(r, n, flags)
	}
	defer opening.Unlock()
	if file, err := resolve[rewritable](r, r.path); err == nil {
		defer discard(file)
		return rewrite(r, n, file, flags)
	}
	creator, err := resolve[vfs.Creator](r, path.Dir(r.path))
	if err != nil {
		return nil, err
	}
	return createDrop(r, n, creator, vfs.WriteOptions{Wait: waits, Append: appends(flags)})
}

// deferredDrop is a loaded file that is open for writing again. It becomes a new file
// only when it is written, since servers also open a file to set its times.
type deferredDrop struct {
	fs    *fileSystem
	node  *node
	flags uint32

	mu   sync.Mutex
	drop *drop
}

func (h *deferredDrop) begin(r *request) (_ *drop, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.drop == nil {
		h.drop, err = openDrop(r, h.node, h.flags)
	}
	return h.drop, err
}

func (h *deferredDrop) begun() *drop {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.drop
}

func (h *deferredDrop) write(r *request, p []byte, off int64) error {
	d, err := h.begin(r)
	if err != nil {
		return err
	}
	return d.write(r, p, off)
}

func (h *deferredDrop) read(r *request, p []byte, off int64) (int, error) {
	if d := h.begun(); d != nil {
		return d.read(r, p, off)
	}
	return 0, errLookAgain
}

func (h *deferredDrop) flush(r *request) error {
	if d := h.begun(); d != nil {
		return d.flush(r)
	}
	return nil
}

func (h *deferredDrop) sync() error {
	if d := h.begun(); d != nil {
		return d.sync()
	}
	return nil
}

func (h *deferredDrop) release() {
	if d := h.begun(); d != nil {
		d.release()
	}
}
