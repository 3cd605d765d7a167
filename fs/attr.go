package fs

import (
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views"
)

const (
	// placeholderSize stands in for an unknown size between LOOKUP and GETATTR.
	// It is too large rather than too small so that the kernel cuts no read short.
	placeholderSize = 1 << 40
	// trustFor is how long the kernel may use a name or size without asking.
	trustFor = time.Second
)

func (f *fileSystem) fillAttr(out *fuse.Attr, n *node) {
	mode := uint32(n.attr.Mode.Perm()) | syscall.S_IFREG
	if n.kind == directory {
		mode = uint32(n.attr.Mode.Perm()) | syscall.S_IFDIR
	}
	*out = fuse.Attr{
		Ino: n.inode, Mode: mode, Owner: f.owner, Blksize: blockSize,
		// One link tells find not to guess how many subdirectories there are.
		Nlink: 1,
		// Fewer blocks than bytes would make cp and tar look for holes.
		Size: uint64(n.size), Blocks: (uint64(n.size) + 511) / 512,
	}
	if n.kind == written {
		out.Blksize = dropBlockSize
	}
	changed := n.attr.ModTime
	if changed.IsZero() {
		changed = f.started
	}
	out.SetTimes(&changed, &changed, &changed)
}

// isFixed reports whether a file's size holds for as long as it is pinned.
func isFixed(file views.File) bool {
	switch file.(type) {
	case views.Follower, views.Appendable:
		return false
	}
	return true
}

func (f *fileSystem) GetAttr(interrupt <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		r.action = access.Read
		return f.stat(r, in.NodeId, out)
	})
}

func (f *fileSystem) stat(r *request, id uint64, out *fuse.AttrOut) error {
	// Whoever asks has looked the node up, or was handed a descriptor of it.
	n, state, err := f.anyNodeOf(r, id)
	if err != nil {
		return err
	}
	switch {
	case state.dir != nil:
		if state.attr = state.dir.Attr(); state.attr.Stable || id == fuse.FUSE_ROOT_ID {
			out.SetTimeout(trustFor)
		}
	case state.kind == readable:
		file, err := f.acquire(r, n)
		if err != nil {
			return err
		}
		defer f.relinquish(n, false)
		if state.size, err = file.Size(r); err != nil {
			return err
		}
		if state.attr = file.Attr(); isFixed(file) {
			state.attr.ModTime = f.mtimeOf(n, state.size)
			out.SetTimeout(trustFor)
		}
	}
	f.fillAttr(&out.Attr, &state)
	return nil
}

// SetAttr changes sizes. It accepts modes, owners and times without keeping
// them, because cp -p, mv and tar fail if they cannot set those.
func (f *fileSystem) SetAttr(interrupt <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		n, state, err := f.nodeOf(r, in.NodeId)
		if err != nil {
			return err
		}
		size, resize := in.GetSize()
		r.changes = resize
		switch {
		case state.kind == readable && state.attr.Mode&0o200 == 0:
			return fault.Denied.Errorf("this file is read-only")
		case resize && state.drop != nil:
			err = state.drop.truncate(r, int64(size))
		case resize && state.kind == readable:
			return f.truncateClosed(r, n, int64(size), out)
		case resize:
			return fault.Denied.Errorf("this file has been loaded and can no longer be cut short")
		}
		if err != nil {
			return err
		}
		return f.stat(r, in.NodeId, out)
	})
}

// truncateClosed serves truncate(2), which comes without an open.
func (f *fileSystem) truncateClosed(r *request, n *node, size int64, out *fuse.AttrOut) error {
	file, err := f.acquire(r, n)
	if err != nil {
		return err
	}
	defer f.relinquish(n, false)
	switch file := file.(type) {
	case views.Appendable:
	case views.Rewriter:
		if err := rewriteToSize(r, file, size); err != nil {
			return err
		}
	default:
		return fault.Denied.Errorf("this file is read-only")
	}
	_, state, err := f.nodeOf(r, n.id)
	state.size = size
	f.fillAttr(&out.Attr, &state)
	return err
}

func rewriteToSize(r *request, file views.Rewriter, size int64) error {
	sink, err := file.Rewrite(r, views.WriteOptions{Keep: true})
	if err != nil {
		return err
	}
	if err = guard(func() error { return sink.Truncate(r, size) }); err == nil {
		err = guard(func() error { return sink.Prepare(r) })
	}
	if err != nil {
		_ = r.fs.log(r.Context, r.path, sink.Abort(r.Context, err))
		return err
	}
	return sink.Commit(r.Context)
}

func (f *fileSystem) Access(interrupt <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		_, state, err := f.anyNodeOf(r, in.NodeId)
		if err != nil {
			return err
		}
		path := state.path
		if in.Mask&fuse.W_OK == 0 {
			r.action = access.Read
		} else if state.kind == directory {
			path = join(path, ".") // stands for a new name
		}
		if r.permit(path) != nil {
			return errNoAccess
		}
		if granted := uint32(state.attr.Mode.Perm() >> 6); in.Mask&^granted&7 != 0 {
			return errNoAccess
		}
		return nil
	})
}
