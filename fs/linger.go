package fs

import (
	"slices"
	"strings"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/views/vfs"
)

// ghost is the name of a file that has loaded and so left its directory.
// install, unzip and rsync set its mode or times after closing it, and would
// fail although the rows are in. Only the writer sees it: shown to others, it
// would make cp -n skip a new file, and rsync --remove-source-files delete one
// that never loaded.
type ghost struct {
	likeness
	owners  []writers.ID
	expires time.Time
	// seen says that an owner has looked the name up.
	seen bool
	// undated says that an owner has set its time to 1970.
	undated bool
	// faint says that it does not answer stat across pid namespaces.
	faint      bool
	bequeathed bool
}

// likeness is what a name shows of a file that cannot be opened through it.
type likeness struct {
	inode uint64
	attr  vfs.Attr
	size  int64
	waits bool
}

func likenessOf(n *node) likeness { return likeness{n.inode, n.attr, n.size, n.waits} }

// ghosts holds those of every path.
type ghosts struct {
	fs        *fileSystem
	lingering map[string][]*ghost // guarded by fs.mu
}

// linger needs f.mu.
func (gs *ghosts) linger(n *node, owners ...writers.ID) {
	g := &ghost{likeness: likenessOf(n), owners: owners, expires: time.Now().Add(owners[0].Linger()), faint: !n.provisional}
	if !owners[0].Seen() { // another NFS client may be shown it, and rsync must not take it for a copy
		g.attr.ModTime = time.Unix(1, 0)
	}
	gs.lingering[n.path] = append(gs.lingering[n.path], g)
	gs.fs.sweepSoon()
}

// own returns the latest ghost that the caller left at a path.
func (gs *ghosts) own(r *request, path string) (*ghost, bool) {
	gs.fs.mu.Lock()
	ghosts := slices.Clone(gs.lingering[path])
	gs.fs.mu.Unlock()
	if len(ghosts) == 0 {
		return nil, false
	}
	for _, g := range slices.Backward(ghosts) {
		if slices.Contains(g.owners, r.writer().ID()) {
			return g, true
		}
	}
	return nil, false
}

func (gs *ghosts) enter(r *request, out *fuse.EntryOut) error {
	g, ok := gs.own(r, r.path)
	if !ok {
		return errNoSuchName
	}
	gs.fs.mu.Lock()
	defer gs.fs.mu.Unlock()
	if n := gs.fs.enterLikeness(r.path, g.likeness, out); r.thread == 0 {
		n.faint = g.faint
	} else {
		g.seen = true
	}
	return nil
}

// fade ends a ghost that was shown to a caller outside the pid namespace, who turns out to ask
// for more than to set a mode or time. That may be another process, asking whether the name is taken.
func (gs *ghosts) fade(id uint64) bool {
	gs.fs.mu.Lock()
	defer gs.fs.mu.Unlock()
	n := gs.fs.nodes[id]
	if n == nil || !n.faint {
		return false
	}
	gs.remove(n.path, func(g *ghost) bool { return !g.owners[0].Seen() })
	return true
}

func (gs *ghosts) undate(r *request) {
	if g, ok := gs.own(r, r.path); ok {
		gs.fs.mu.Lock()
		defer gs.fs.mu.Unlock()
		g.undated = true
	}
}

// replaces reports whether the new file is tmp_NAME from a process that
// has just seen its own NAME. That is how DuckDB replaces a file, and the
// rename that follows should load it, under its real name.
func (gs *ghosts) replaces(r *request, name string) bool {
	target, ok := strings.CutPrefix(name, "tmp_")
	if !ok {
		return false
	}
	g, ok := gs.own(r, strings.TrimSuffix(r.path, name)+target)
	gs.fs.mu.Lock()
	defer gs.fs.mu.Unlock()
	return ok && g.seen
}

func (gs *ghosts) expire(now time.Time) {
	gs.fs.mu.Lock()
	defer gs.fs.mu.Unlock()
	for path := range gs.lingering {
		gs.remove(path, func(g *ghost) bool { return now.After(g.expires) })
	}
}

// remove needs f.mu.
func (gs *ghosts) remove(path string, match func(*ghost) bool) {
	if left := slices.DeleteFunc(gs.lingering[path], match); len(left) > 0 {
		gs.lingering[path] = left
	} else {
		delete(gs.lingering, path)
	}
}
