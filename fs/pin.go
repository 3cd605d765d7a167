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

// pinFile needs f.mu.
func (f *fileSystem) pinFile(n *node, file vfs.File, attr vfs.Attr, user uint32) {
	n.pin, n.attr = pin{file: file, user: user}, attr
	f.idle[n] = time.Now()
}

// acquire returns the node's file, to be given back with relinquish. A node that
// was let go, and is reached through O_PATH or a bind mount, gets the present version.
func (f *fileSystem) acquire(r *request, n *node) (vfs.File, error) {
	if file := f.use(n); file != nil {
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
	f.repinning.Lock()
	defer f.repinning.Unlock()
	if file := f.use(n); file != nil {
		discard(found)
		return file, nil
	}
	// The kernel holds the old version's size. A byte stored at the end puts the
	// placeholder back, and the next open drops that byte.
	f.server.InodeNotifyStoreCache(n.id, placeholderSize-1, []byte{0})
	f.server.InodeNotify(n.id, -1, 0)
	attr := found.Attr()
	f.mu.Lock()
	defer f.mu.Unlock()
	n.pin, n.attr = pin{file: found, users: 1, user: r.caller.UID}, attr
	return found, nil
}

func (f *fileSystem) use(n *node) vfs.File {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n.file != nil {
		n.users++
		delete(f.idle, n)
	}
	return n.file
}

// relinquish ends one use. Closing the last open file cancels its query.
func (f *fileSystem) relinquish(n *node, wasOpen bool) {
	var unused vfs.File
	f.mu.Lock()
	path := n.path
	n.spent = n.spent || wasOpen
	if n.users--; n.users == 0 && n.spent {
		unused, n.file = n.file, nil
	} else if n.users == 0 {
		f.idle[n] = time.Now()
	}
	f.mu.Unlock()
	if unused != nil {
		f.closeFile(path, unused)
	}
}

// unpin needs f.mu, and so cannot wait for a query to stop.
func (f *fileSystem) unpin(n *node) {
	if file, path := n.file, n.path; file != nil {
		f.background.Go(func() { f.closeFile(path, file) })
		n.file = nil
		delete(f.idle, n)
	}
}

func (f *fileSystem) closeFile(path string, file vfs.File) {
	_ = f.log(context.Background(), path, guard(file.Close))
}

func (f *fileSystem) unpinIdle(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n, since := range f.idle {
		if now.Sub(since) > pinIdle {
			f.unpin(n)
			delete(f.idle, n)
		}
	}
}
