package fs

import (
	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

// SetAttr changes sizes. Where files are copied to, it accepts modes, owners and times
// without keeping them, because cp -p, mv and tar fail if they cannot set those.
func (f *fileSystem) SetAttr(interrupt <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		if _, state, err := anyNodeOf(r, in.NodeId); err == nil && refusesMode(r, &state, in) {
			return errFixedMode
		}
		n, state, err := nodeOf(r, in.NodeId)
		if err != nil {
			return err
		}
		if mode, set := in.GetMode(); set && state.drop != nil {
			f.mu.Lock()
			n.provisional = mode == 0o600
			f.mu.Unlock()
		}
		if when, set := in.GetMTime(); set && when.Unix() == 0 {
			f.ghosts.undate(r)
		}
		size, resize := in.GetSize()
		r.changes = resize
		switch {
		case state.kind == readable && state.attr.Mode&0o200 == 0:
			return fault.Denied.Errorf("this file is read-only")
		case resize && state.kind == readable:
			return truncateClosed(r, n, int64(size), out)
		case resize:
			err = truncateWritten(r, n, &state, in)
		}
		if err != nil {
			return err
		}
		return stat(r, in.NodeId, out)
	})
}

// refusesMode reports whether a request would change the mode or owner of anything but a copy.
func refusesMode(r *request, state *node, in *fuse.SetAttrIn) bool {
	_, appendable := state.file.(vfs.Appendable)
	if state.attr.TakesCopies || state.kind != directory && state.attr.Mode&0o200 != 0 && !appendable {
		return false
	}
	var shown fuse.Attr
	show(r, state, &shown)
	mode, setsMode := in.GetMode()
	user, setsUser := in.GetUID()
	group, setsGroup := in.GetGID()
	return setsMode && mode != shown.Mode&0o7777 || setsUser && user != shown.Uid || setsGroup && group != shown.Gid
}

// truncateWritten resizes the node of a file that is being written, or has been.
func truncateWritten(r *request, n, state *node, in *fuse.SetAttrIn) error {
	size := int64(in.Size)
	if id, open := in.GetFh(); open {
		if h, err := handleOf[*deferredDrop](r, id); err == nil {
			if state.drop, err = h.begin(r); err != nil {
				return err
			}
		}
	}
	if state.drop != nil {
		return state.drop.truncate(r, size)
	}
	// NFS clients keep the node, and truncate it before they write the name again.
	if file, err := resolve[rewritable](r, r.path); err == nil {
		defer discard(file)
		if err := rewriteToSize(r, file, size); err != nil {
			return err
		}
	} else if size != 0 && size != state.size {
		return fault.Denied.Errorf("this file has been loaded and can no longer be cut short")
	}
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	n.size = size
	return nil
}

// truncateClosed serves truncate(2), which comes without an open.
func truncateClosed(r *request, n *node, size int64, out *fuse.AttrOut) error {
	file, err := r.fs.pins.acquire(r, n)
	if err != nil {
		return err
	}
	defer r.fs.pins.relinquish(n, false)
	switch file := file.(type) {
	case vfs.Appendable:
	case vfs.Rewriter:
		if err := rewriteToSize(r, file, size); err != nil {
			return err
		}
	default:
		return fault.Denied.Errorf("this file is read-only")
	}
	_, state, err := nodeOf(r, n.id)
	state.size = size
	r.fs.fillAttr(&out.Attr, &state)
	return err
}

func rewriteToSize(r *request, file vfs.Rewriter, size int64) error {
	sink, err := file.Rewrite(r, vfs.WriteOptions{Keep: true})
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
