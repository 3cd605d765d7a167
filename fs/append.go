package fs

import (
	"context"
	"path"
	"sync"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/views"
)

// appender is an open file whose writes take effect one by one.
type appender struct {
	fs   *fileSystem
	node *node
	path string
	// opener carries the identity of whoever opened the file.
	opener context.Context

	mu     sync.Mutex
	target views.Appender
	// failed ends the file, or a script would run on past a failed statement.
	failed error
}

func (f *fileSystem) openToAppend(r *request, n *node, file views.Appendable) (handle, error) {
	target, err := file.Append(r)
	if err != nil {
		return nil, err
	}
	f.use(n) // keeps other appenders off this node
	return &appender{fs: f, node: n, path: r.path, opener: r.Context, target: target}, nil
}

func (a *appender) write(r *request, p []byte, _ int64) error {
	// The file may have been open since before a drop that this write refers to.
	if err := a.fs.settle(r, visibleFrom(a.path)); err != nil {
		return err
	}
	return a.do(r, func() error { return a.target.Write(r, p) })
}

func (a *appender) flush(r *request) error {
	return a.do(r, func() error {
		// A shell closes a copy of the descriptor after each `echo >&3`, and goes on.
		if proc.ID(r.caller.PID).Writes(proc.File{Name: path.Base(a.path), Inode: a.fs.inodeOf(a.path)}) {
			return nil
		}
		return a.target.Flush(r, r.thread.Exit(r.caller.UID) != proc.Exit{})
	})
}

func (a *appender) do(r *request, call func() error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.failed == nil {
		r.changes = true
		r.actAs(r.process())
		a.failed = a.fs.log(r.Context, a.path, guard(call))
	}
	return a.failed
}

func (a *appender) failure() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.failed
}

func (a *appender) release() {
	defer a.fs.relinquish(a.node, true)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failed = errBadHandle
	_ = a.fs.log(a.opener, a.path, guard(func() error { return a.target.Close(a.opener) }))
}
