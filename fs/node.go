package fs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/zeebo/xxh3"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

// maxNodes is how many nodes the kernel may cache before it is asked to drop
// some. Every distinct query step makes one, and the kernel would keep them
// until the whole machine ran short of memory.
const maxNodes = 8192

type nodeKind uint8

const (
	directory nodeKind = iota
	readable           // a version of a vfs.File
	written            // a file that is arriving, or has just arrived
)

// node is an inode of the kernel. Ids are never used twice.
type node struct {
	id      uint64
	kind    nodeKind
	path    string
	lookups uint64
	visits  int // its open files, and the requests for it that a later daemon has passed on
	// inode is what stat shows. It depends on the path and not on the node,
	// because cp refuses a file whose number changes between stat and open.
	inode uint64
	attr  vfs.Attr
	size  int64

	dir  vfs.Dir // nil after a rename, until it is next needed
	pin          // for readable
	drop *drop   // for written, until the file has taken effect

	// unopened says that it was made by mknod. waits says that it was then used before it
	// was opened, as NFS version 3 does, whose server closes a file at any pause.
	unopened, waits bool
	// faint marks a ghost that does not answer stat. provisional marks a file whose writer
	// chose the mode 0600, as install and rsync --inplace do before they stat it and set the real one.
	faint, provisional bool
}

// inodeOf is never 0 or the root's 1. A 32-bit program cannot stat a file whose number needs more bits.
func (f *fileSystem) inodeOf(path string) uint64 {
	if f.options.ExactSize {
		return xxh3.HashString(path)>>33 | 2
	}
	return xxh3.HashString(path)>>1 | 2
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// within reports whether path is root or lies under it.
func within(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || rest[0] == '/')
}

// addNode needs f.mu.
func (f *fileSystem) addNode(path string, kind nodeKind) *node {
	f.lastID++
	n := &node{id: f.lastID, kind: kind, path: path, inode: f.inodeOf(path)}
	f.nodes[n.id] = n
	f.latest[path] = n
	return n
}

// nodeOf finds the node that a request is about and a copy of its present
// state, if the request is permitted.
func nodeOf(r *request, id uint64) (*node, node, error) {
	n, state, err := anyNodeOf(r, id)
	if err == nil {
		err = r.permitNode(&state)
	}
	return n, state, err
}

func anyNodeOf(r *request, id uint64) (*node, node, error) {
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	n := r.fs.nodes[id]
	if r.fs.alive.Err() != nil {
		return nil, node{}, errStopped
	} else if n == nil {
		return nil, node{}, errLookAgain
	}
	r.path = n.path
	return n, *n, nil
}

// dirOf finds the directory that a request is about, and leaves in r.path the
// path of its entry name, or its own if name is empty.
func dirOf(r *request, id uint64, name string) (vfs.Dir, error) {
	n, state, err := anyNodeOf(r, id)
	if err != nil {
		return nil, err
	}
	if name != "" {
		r.path = join(state.path, name)
	}
	if err := r.permit(r.path); err != nil {
		return nil, err
	}
	r.changes = r.action == access.Change
	if kept, ok := state.dir.(vfs.Displaceable); state.dir != nil && (!ok || !kept.Displaced(state.path)) {
		return state.dir, nil
	}
	dir, err := resolve[vfs.Dir](r, state.path)
	if err == nil {
		r.fs.mu.Lock()
		n.dir = dir
		r.fs.mu.Unlock()
	}
	return dir, err
}

// resolve walks from the root to a node that the kernel already knows.
func resolve[T any](r *request, path string) (T, error) {
	var none T
	if err := r.permit(r.path); err != nil {
		return none, err
	}
	var found vfs.Node = r.fs.tree.Root()
	for name := range strings.SplitSeq(path, "/") {
		dir, ok := found.(vfs.Dir)
		if !ok {
			discard(found)
			return none, errLookAgain
		}
		var err error
		if found, err = dir.Lookup(r, name); fault.KindOf(err) == fault.NotFound {
			return none, errLookAgain
		} else if err != nil {
			return none, err
		}
	}
	if wanted, ok := found.(T); ok {
		return wanted, nil
	}
	discard(found)
	return none, errLookAgain
}

// discard closes a file that was looked up and never read.
func discard(found vfs.Node) {
	if file, ok := found.(vfs.File); ok {
		_ = file.Close()
	}
}

func (f *fileSystem) Forget(id, lookups uint64) {
	if !f.isOlder(id) || !f.older.Ask(handover.Question{Node: id, Forget: lookups}, nil) {
		f.forget(id, lookups)
	}
}

// forget reports whether this daemon kept count of the node.
func (f *fileSystem) forget(id, lookups uint64) bool {
	f.serving.RLock()
	defer f.serving.RUnlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	n := f.nodes[id]
	if n == nil || n.lookups == 0 || id == fuse.FUSE_ROOT_ID {
		return false
	}
	if n.lookups -= min(lookups, n.lookups); n.lookups > 0 {
		return true
	}
	delete(f.nodes, id)
	f.unlist(n)
	if n.spent = true; n.users == 0 {
		f.pins.unpin(n)
	}
	return true
}

// unlist keeps a node from answering later lookups. It needs f.mu.
func (f *fileSystem) unlist(n *node) {
	if f.latest[n.path] == n {
		delete(f.latest, n.path)
	}
}

// moveNodes follows a rename, as the kernel does with its own names. It needs f.mu.
func (f *fileSystem) moveNodes(from, to string) {
	delete(f.latest, to)
	moved := f.latest[from]
	if moved == nil {
		return
	}
	affected := []*node{moved}
	if moved.kind == directory {
		affected = slices.Collect(maps.Values(f.nodes))
	}
	for _, n := range affected {
		if !within(n.path, from) {
			continue
		}
		listed := f.latest[n.path] == n
		f.unlist(n)
		n.path, n.dir = to+n.path[len(from):], nil
		if listed {
			f.latest[n.path] = n
		}
	}
}

// pruneNodes asks the kernel to forget the older half of too many nodes.
func (f *fileSystem) pruneNodes() {
	type name struct {
		id, parent uint64
		base       string
	}
	var names []name
	f.mu.Lock()
	if len(f.nodes) > maxNodes {
		for _, n := range f.nodes {
			dir, base := path.Split(n.path)
			if parent := f.latest[strings.TrimSuffix(dir, "/")]; parent != nil && dir != "" {
				names = append(names, name{n.id, parent.id, base})
			}
		}
	}
	f.mu.Unlock()
	// Newest first, so that a file goes before the directory that it keeps in use.
	slices.SortFunc(names, func(a, b name) int { return cmp.Compare(b.id, a.id) })
	for _, old := range names[min(len(names), maxNodes/2):] {
		// Pruning spares names that are in use, but needs Linux 6.18.
		if f.server.PruneNotify([]uint64{old.id}) == fuse.ENOSYS {
			f.server.EntryNotify(old.parent, old.base)
		}
	}
}
