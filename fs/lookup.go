package fs

import (
	"strconv"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

func (f *fileSystem) Lookup(interrupt <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	return f.serve(interrupt, in, func(r *request) error {
		r.action = access.Read
		changes := f.repeats.changes.Load()
		dir, err := dirOf(r, in.NodeId, name)
		if err != nil {
			return err
		}
		found, err := lookUpSettled(r, dir, name)
		if _, isDir := found.(vfs.Dir); !isDir && enterOwnDrop(r, out) {
			discard(found)
			return nil
		}
		if r.writesInOlder && f.older.Ask(handover.Question{Request: handover.Lookup(*in, name), Node: in.NodeId, Insists: true}, interrupt) {
			discard(found)
			return errAnswered
		}
		if fault.KindOf(err) == fault.NotFound {
			return f.ghosts.enter(r, out)
		} else if err != nil {
			return err
		}
		if file, ok := found.(vfs.Repeater); ok {
			found = f.repeats.steady(r, file, changes)
		}
		// Another user's file may have taken the name during the search.
		if err := r.permit(r.path); err != nil {
			discard(found)
			return err
		}
		return enter(r, found, out)
	})
}

// lookUpSettled finds a name as it is once finished files have taken effect.
// Writers need not wait for each other, so a directory, or a new name where
// files are made, is answered at once.
func lookUpSettled(r *request, dir vfs.Dir, name string) (vfs.Node, error) {
	pending := closingDrops(r, visibleFrom(r.path))
	found, err := dir.Lookup(r, name)
	if _, isDir := found.(vfs.Dir); len(pending) == 0 || isDir && err == nil {
		return found, err
	}
	if _, makesFiles := dir.(vfs.Creator); makesFiles && fault.KindOf(err) == fault.NotFound {
		if pending = dropsUnder(pending, r.path); len(pending) == 0 {
			return nil, err
		}
	}
	if err == nil {
		discard(found)
	}
	if err := await(r, pending); err != nil {
		return nil, err
	}
	return dir.Lookup(r, name)
}

// enterOwnDrop shows the caller the file that it is writing. An NFS client needs to find it too,
// but may be another client of that user, so it gets a likeness, which opens as a file of its own.
func enterOwnDrop(r *request, out *fuse.EntryOut) bool {
	d := ownDrop(r)
	switch {
	case d == nil || r.thread == 0:
		return false
	case r.byServer():
		r.fs.mu.Lock()
		defer r.fs.mu.Unlock()
		r.fs.enterLikeness(r.path, likenessOf(d.node), out)
	default:
		r.fs.enterNode(d.node, out)
	}
	return true
}

// enter gives the kernel a node for what was found at a path.
func enter(r *request, found vfs.Node, out *fuse.EntryOut) error {
	switch found := found.(type) {
	case vfs.Dir:
		r.fs.enterDir(r.path, found, out)
		return nil
	case vfs.File:
		return enterFile(r, found, out)
	}
	return fault.Internal.Errorf("%T is neither a file nor a directory", found)
}

// enterDir keeps a directory's node, or a shell inside it would lose its place.
func (f *fileSystem) enterDir(path string, dir vfs.Dir, out *fuse.EntryOut) {
	attr := dir.Attr()
	// The kernel shows a name that it trusts to every user, without asking.
	if attr.Stable && !f.shared() {
		out.SetEntryTimeout(trustFor)
		out.SetAttrTimeout(trustFor)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	n := f.latest[path]
	if n == nil || n.kind != directory {
		n = f.addNode(path, directory)
	}
	n.dir, n.attr = dir, attr
	f.fillEntry(out, n)
}

// enterFile gives each lookup a node of its own. The kernel keeps one size and
// one page cache for a node, and may keep the old size whatever a later LOOKUP says.
func enterFile(r *request, file vfs.File, out *fuse.EntryOut) error {
	size, known := file.KnownSize()
	if r.fs.options.ExactSize {
		var err error
		if size, _, err = r.fs.listers.size(r, file); err != nil {
			discard(file)
			return err
		}
	} else if !known {
		size = placeholderSize
	}
	attr := file.Attr()
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	n := r.fs.addNode(r.path, readable)
	r.fs.pins.pinFile(n, file, attr, r.caller.UID)
	n.size = size
	r.fs.fillEntry(out, n)
	return nil
}

// fillEntry needs f.mu.
func (f *fileSystem) fillEntry(out *fuse.EntryOut, n *node) {
	n.lookups++
	out.NodeId, out.Generation = n.id, n.id
	f.fillAttr(&out.Attr, n)
}

// enterLikeness needs f.mu.
func (f *fileSystem) enterLikeness(path string, like likeness, out *fuse.EntryOut) *node {
	n := f.addNode(path, written)
	n.inode, n.attr, n.size, n.waits = like.inode, like.attr, like.size, like.waits
	f.fillEntry(out, n)
	return n
}

func (f *fileSystem) enterNode(n *node, out *fuse.EntryOut) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes[n.id], f.latest[n.path] = n, n
	f.fillEntry(out, n)
}

// newFileNode returns a node that the kernel has yet to be told of.
func (f *fileSystem) newFileNode(path string) *node {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastID++
	// Its own number tells this file's descriptors from those of a namesake.
	inode := f.inodeOf(path + "/" + strconv.FormatUint(f.lastID, 10))
	return &node{id: f.lastID, kind: written, path: path, inode: inode, attr: vfs.Attr{Mode: 0o600, ModTime: time.Now()}}
}
