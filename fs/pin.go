package fs

import (
	"context"
	"time"

	"example.com/tablefs/views"
)

// pinIdle is how long a file that was looked up waits to be opened. The kernel
// may never forget a node, so a stat alone would hold its snapshot for ever.
const pinIdle = time.Second

// pin ties a node to one version of a file.
type pin struct {
	file views.File // nil once let go
	// users counts the handles and requests that are using file.
	users int
	// spent says that no open is expected: one has come, or none can.
	spent bool
}

// pinFile needs f.mu.
func (f *fileSystem) pinFile(n *node, file views.File, attr views.Attr) {
	n.pin, n.attr = pin{file: file}, attr
	f.idle[n] = time.Now()
}

// acquire returns the node's file, to be given back with relinquish. A node
// that was let go gets the present version.
func (f *fileSystem) acquire(r *request, n *node) (views.File, error) {
	if file := f.use(n); file != nil {
		return file, nil
	}
	file, err := resolve[views.File](r, r.path)
	if err != nil {
		return nil, err
	}
	attr := file.Attr()
	f.mu.Lock()
	if n.file == nil {
		f.pinFile(n, file, attr)
	} else {
		f.closeFile(n.path, file)
	}
	file = n.file
	n.users++
	delete(f.idle, n)
	f.mu.Unlock()
	f.server.InodeNotify(n.id, -1, 0) // the size that the kernel holds is the old version's
	return file, nil
}

func (f *fileSystem) use(n *node) views.File {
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
	f.mu.Lock()
	defer f.mu.Unlock()
	n.spent = n.spent || wasOpen
	if n.users--; n.users > 0 {
		return
	}
	if n.spent {
		f.unpin(n)
	} else {
		f.idle[n] = time.Now()
	}
}

// unpin needs f.mu.
func (f *fileSystem) unpin(n *node) {
	if n.file != nil {
		f.closeFile(n.path, n.file)
		n.file = nil
		delete(f.idle, n)
	}
}

// closeFile does not wait, because a query takes a moment to stop.
func (f *fileSystem) closeFile(path string, file views.File) {
	f.background.Go(func() { _ = f.log(context.Background(), path, guard(file.Close)) })
}

func (f *fileSystem) unpinIdle(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n, since := range f.idle {
		if now.Sub(since) > pinIdle {
			f.unpin(n)
		}
	}
}
