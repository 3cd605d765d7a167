package fs

import (
	"context"
	"time"

	"example.com/tablefs/views/vfs"
)

// pinIdle is how long a file that was looked up waits to be opened. The kernel
// may never forget a node, so a stat alone would hold its snapshot for ever.
const pinIdle = time.Second

// pin ties a node to one version of a file.
type pin struct {
	file vfs.File // nil once let go
	// users counts the handles and requests that are using file.
	users int
	// spent says that no open is expected: one has come, or none can.
	spent bool
	// opened says that the file has been opened for reading.
	opened bool
	// mtime is the time that stat has shown, if it has.
	mtime time.Time
	// user looked the file up.
	user uint32
}

// pins keeps open the file versions that nodes stand for.
type pins struct {
	fs   *fileSystem
	idle map[*node]time.Time // guarded by fs.mu
}

// pinFile needs f.mu.
func (ps *pins) pinFile(n *node, file vfs.File, attr vfs.Attr, user uint32) {
	n.pin, n.attr = pin{file: file, user: user}, attr
	ps.idle[n] = time.Now()
}

// acquire returns the node's file, to be given back with relinquish. A node that
// was let go, and is reached through O_PATH or a bind mount, gets the present version.
func (ps *pins) acquire(r *request, n *node) (vfs.File, error) {
	if file := ps.use(n); file != nil {
		return file, nil
	}
	// An NFS client may be in the middle of the old version, and looks the name up again.
	if r.byServer() {
		return nil, errLookAgain
	}
	found, err := resolve[vfs.File](r, r.path)
	if err != nil {
		return nil, err
	}
	ps.fs.repinning.Lock()
	defer ps.fs.repinning.Unlock()
	if file := ps.use(n); file != nil {
		discard(found)
		return file, nil
	}
	// The kernel holds the old version's size. A byte stored at the end puts the
	// placeholder back, and the next open drops that byte.
	ps.fs.server.InodeNotifyStoreCache(n.id, placeholderSize-1, []byte{0})
	ps.fs.server.InodeNotify(n.id, -1, 0)
	attr := found.Attr()
	ps.fs.mu.Lock()
	defer ps.fs.mu.Unlock()
	n.pin, n.attr = pin{file: found, users: 1, user: r.caller.UID}, attr
	return found, nil
}

func (ps *pins) use(n *node) vfs.File {
	ps.fs.mu.Lock()
	defer ps.fs.mu.Unlock()
	if n.file != nil {
		n.users++
		delete(ps.idle, n)
	}
	return n.file
}

// relinquish ends one use. Closing the last open file cancels its query.
func (ps *pins) relinquish(n *node, wasOpen bool) {
	var unused vfs.File
	ps.fs.mu.Lock()
	path := n.path
	n.spent = n.spent || wasOpen
	if n.users--; n.users == 0 && n.spent {
		unused, n.file = n.file, nil
	} else if n.users == 0 {
		ps.idle[n] = time.Now()
	}
	ps.fs.mu.Unlock()
	if unused != nil {
		ps.closeFile(path, unused)
	}
}

// unpin needs f.mu, and so cannot wait for a query to stop.
func (ps *pins) unpin(n *node) {
	if file, path := n.file, n.path; file != nil {
		ps.fs.background.Go(func() { ps.closeFile(path, file) })
		n.file = nil
		delete(ps.idle, n)
	}
}

func (ps *pins) closeFile(path string, file vfs.File) {
	_ = ps.fs.log(context.Background(), path, guard(file.Close))
}

func (ps *pins) unpinIdle(now time.Time) {
	ps.fs.mu.Lock()
	defer ps.fs.mu.Unlock()
	for n, since := range ps.idle {
		if now.Sub(since) > pinIdle {
			ps.unpin(n)
			delete(ps.idle, n)
		}
	}
}
