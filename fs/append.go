package fs

import (
	"context"
	"errors"
	"fmt"
	"path"
	"sync"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/fs/writers"
	"example.com/tablefs/views/vfs"
)

// appender is an open file whose writes take effect one by one.
type appender struct {
	fs   *fileSystem
	node *node
	path string
	// opener carries the identity of whoever opened the file.
	opener context.Context

	mu     sync.Mutex
	target vfs.Appender
	watch  *writers.Stream
	// failed ends the file, or a script would run on past a failed statement.
	failed error
}

func openToAppend(r *request, n *node, file vfs.Appendable) (handle, error) {
	target, err := file.Append(r)
	if err != nil {
		return nil, err
	}
	r.fs.pins.use(n) // for as long as it is open
	watch := r.fs.policy.OpenStream(proc.File{Name: path.Base(r.path), Inode: n.inode})
	return &appender{fs: r.fs, node: n, path: r.path, opener: r.Context, target: target, watch: watch}, nil
}

func (a *appender) write(r *request, p []byte, _ int64) error {
	// The file may have been open since before a drop that this write refers to.
	if err := settle(r, visibleFrom(a.path)); err != nil {
		return err
	}
	return a.do(r, func() error {
		writer, mayBeAnother := a.watch.Wrote(r.writer(), p)
		if mayBeAnother {
			if err := a.target.End(r, uint64(writer), false); err != nil {
				return fmt.Errorf("cannot see whether this write is from the same process as the last: %w", err)
			}
		}
		return a.target.Write(r, uint64(writer), p)
	})
}

func (a *appender) flush(r *request) error {
	return a.do(r, func() error { return a.end(r, a.watch.Closed(r.writer())) })
}

// end only logs what a writer lost by failing, since an error would fail the others too.
func (a *appender) end(ctx context.Context, finished []writers.Finished) (err error) {
	for _, f := range finished {
		if f.Outcome == writers.Clean {
			err = errors.Join(err, a.target.End(ctx, uint64(f.Writer), true))
		} else {
			_ = a.fs.log(ctx, a.path, a.target.End(ctx, uint64(f.Writer), false))
		}
	}
	return err
}

func (a *appender) do(r *request, call func() error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.failed == nil && a.fs.alive.Err() != nil {
		a.failed = errStopped
	} else if a.failed == nil {
		r.changes = true
		a.failed = a.fs.log(r.Context, a.path, guard(call))
	}
	return a.failed
}

func (a *appender) sync() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.failed
}

func (a *appender) release() {
	defer a.fs.pins.relinquish(a.node, true)
	a.mu.Lock()
	defer a.mu.Unlock()
	// Only a true release shows that writers have finished.
	if finished := a.watch.Released(); a.failed == nil && a.fs.alive.Err() == nil {
		_ = a.fs.log(a.opener, a.path, guard(func() error { return a.end(a.opener, finished) }))
	}
	a.failed = errBadHandle
	_ = a.fs.log(a.opener, a.path, guard(func() error { return a.target.Close(a.opener) }))
}
