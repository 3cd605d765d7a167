package fs

import (
	"slices"
	"strings"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/views"
)

// lingerFor is how long a loaded file's name still answers its writer.
const lingerFor = 3 * time.Second

// ghost is the name of a file that has loaded and so left its directory.
// install, unzip and rsync set its mode or times after closing it, and would
// fail although the rows are in. Only the writer sees it: shown to others, it
// would make cp -n skip a new file, and rsync --remove-source-files delete one
// that never loaded.
type ghost struct {
	owners  processSet
	expires time.Time
	inode   uint64
	attr    views.Attr
	size    int64
	// seen says that an owner has looked the name up.
	seen bool
}

// linger needs f.mu. The set of owners must not change afterwards.
func (f *fileSystem) linger(n *node, owners processSet) {
	g := &ghost{owners: owners, expires: time.Now().Add(lingerFor), inode: n.inode, attr: n.attr, size: n.size}
	f.lingering[n.path] = append(f.lingering[n.path], g)
	f.sweepSoon()
}

// ownGhost returns the latest ghost that the caller left at a path.
func (f *fileSystem) ownGhost(r *request, path string) (*ghost, bool) {
	f.mu.Lock()
	ghosts := slices.Clone(f.lingering[path])
	f.mu.Unlock()
	if len(ghosts) == 0 {
		return nil, false
	}
	process := r.process()
	for _, g := range slices.Backward(ghosts) {
		if process != 0 && g.owners[process] {
			return g, true
		}
	}
	return nil, false
}

func (f *fileSystem) enterGhost(r *request, out *fuse.EntryOut) error {
	g, ok := f.ownGhost(r, r.path)
	if !ok {
		return errNoSuchName
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	g.seen = true
	n := f.addNode(r.path, written)
	n.inode, n.attr, n.size = g.inode, g.attr, g.size
	f.fillEntry(out, n)
	return nil
}

// dismissGhost makes way for the caller's new file of the same name.
func (f *fileSystem) dismissGhost(r *request) {
	process := r.process()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dropGhosts(r.path, func(g *ghost) bool { return g.owners[process] })
}

// replacesGhost reports whether the new file is tmp_NAME from a process that
// has just seen its own NAME. That is how DuckDB replaces a file, and the
// rename that follows should load it, under its real name.
func (f *fileSystem) replacesGhost(r *request, name string) bool {
	target, ok := strings.CutPrefix(name, "tmp_")
	if !ok {
		return false
	}
	g, ok := f.ownGhost(r, strings.TrimSuffix(r.path, name)+target)
	f.mu.Lock()
	defer f.mu.Unlock()
	return ok && g.seen
}

func (f *fileSystem) expireGhosts(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for path := range f.lingering {
		f.dropGhosts(path, func(g *ghost) bool { return now.After(g.expires) })
	}
}

// dropGhosts needs f.mu.
func (f *fileSystem) dropGhosts(path string, match func(*ghost) bool) {
	if left := slices.DeleteFunc(f.lingering[path], match); len(left) > 0 {
		f.lingering[path] = left
	} else {
		delete(f.lingering, path)
	}
}
