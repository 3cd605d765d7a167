package fs

import (
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/views/vfs"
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
func isFixed(file vfs.File) bool {
	switch file.(type) {
	case vfs.Follower, vfs.Appendable:
		return false
	}
	return true
}

func (f *fileSystem) GetAttr(interrupt <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		if r.action = access.Read; f.ghosts.fade(in.NodeId) {
			return errNoSuchName
		}
		return stat(r, in.NodeId, out)
	})
}

func stat(r *request, id uint64, out *fuse.AttrOut) error {
	// Whoever asks has looked the node up, or was handed a descriptor of it.
	n, state, err := anyNodeOf(r, id)
	if err != nil {
		return err
	}
	switch {
	case state.dir != nil:
		if state.attr = state.dir.Attr(); state.attr.Stable && !r.fs.shared() {
			out.SetTimeout(trustFor)
		}
	case state.unopened:
		r.fs.mu.Lock()
		n.waits = true
		r.fs.mu.Unlock()
	case state.kind == readable:
		file, err := r.fs.pins.acquire(r, n)
		if err != nil {
			return err
		}
		exact := true
		if state.opened {
			state.size, err = file.Size(r)
		} else {
			state.size, exact, err = r.fs.listers.size(r, file)
		}
		defer r.fs.pins.relinquish(n, !exact) // which ends a query that was given up
		if err != nil {
			return err
		}
		if state.attr = file.Attr(); isFixed(file) && exact {
			state.attr.ModTime = r.fs.mtimeOf(n, state.size)
			out.SetTimeout(trustFor)
		}
	}
	show(r, &state, &out.Attr)
	return nil
}

// show describes a node to the caller. A guest sees itself as the owner, with the rights
// that it has, because Samba and others decide by the mode what to try.
func show(r *request, state *node, out *fuse.Attr) {
	r.fs.fillAttr(out, state)
	if r.byGuest() {
		out.Mode = out.Mode&syscall.S_IFMT | uint32(r.rights(state))
		out.Owner = fuse.Owner{Uid: r.caller.UID, Gid: r.caller.GID}
	}
	if state.kind == directory && r.fs.shared() && r.byServer() {
		// NFS clients keep listings and names until this time changes.
		now := time.Now()
		out.SetTimes(nil, &now, &now)
	}
}

func (f *fileSystem) Access(interrupt <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		_, state, err := anyNodeOf(r, in.NodeId)
		if err != nil {
			return err
		}
		if rights := r.rights(&state); rights == 0 || in.Mask&^uint32(rights>>6)&7 != 0 {
			return errNoAccess
		}
		return nil
	})
}

// mtimeOf gives one answer for as long as a node is pinned, or tar would see its file change.
func (f *fileSystem) mtimeOf(n *node, size int64) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n.mtime.IsZero() {
		n.mtime = f.mtimes.show(n.path, n.attr.ModTime, size, !n.opened, time.Now())
	}
	return n.mtime
}
