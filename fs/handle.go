package fs

import (
	"io"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/views/vfs"
)

// handle is an open file or directory.
type handle interface {
	// release follows the last close. It has no way to report an error.
	release()
}

type readHandle interface {
	read(r *request, p []byte, off int64) (int, error)
}

type writeHandle interface {
	// write takes an offset, or atTheEnd.
	write(r *request, p []byte, off int64) error
	// flush follows every close of a descriptor, and decides what close returns.
	flush(r *request) error
	// sync returns the error that has ended the file, if any.
	sync() error
}

// atTheEnd is the offset of an append. The kernel's own may be that of an earlier file of the name.
const atTheEnd = -1

func (f *fileSystem) addHandle(h handle) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastID++
	f.handles[f.lastID] = h
	metrics.OpenFiles.Add(1)
	return f.lastID
}

func handleOf[T any](r *request, id uint64) (T, error) {
	r.fs.mu.Lock()
	defer r.fs.mu.Unlock()
	h, ok := r.fs.handles[id].(T)
	if !ok {
		return h, errBadHandle
	}
	return h, nil
}

func (f *fileSystem) Open(interrupt <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		if !wantsToWrite(in.Flags) {
			r.action = access.Read
		}
		n, state, err := nodeOf(r, in.NodeId)
		if err != nil {
			return err
		}
		f.visit(n.id, 1, false)
		var h handle
		out.OpenFlags = fuse.FOPEN_DIRECT_IO
		switch {
		case state.kind == written:
			h, err = reopen(r, n, &state, in.Flags)
		case wantsToWrite(in.Flags):
			h, err = openToWrite(r, n, in.Flags)
		default:
			h, out.OpenFlags, err = openToRead(r, n)
		}
		if err == nil {
			out.Fh = f.addHandle(h)
		} else {
			f.visit(n.id, -1, false)
		}
		return err
	})
}

func wantsToWrite(flags uint32) bool { return flags&syscall.O_ACCMODE != syscall.O_RDONLY }

func openToWrite(r *request, n *node, flags uint32) (handle, error) {
	file, err := r.fs.pins.acquire(r, n)
	if err != nil {
		return nil, err
	}
	defer r.fs.pins.relinquish(n, true)
	switch file := file.(type) {
	case vfs.Appendable:
		return openToAppend(r, n, file)
	case rewritable:
		return rewrite(r, n, file, flags)
	}
	return nil, fault.Denied.Errorf("this file is read-only")
}

func (f *fileSystem) Read(interrupt <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	var n int
	status := f.serve(interrupt, &in.InHeader, func(r *request) error {
		r.action = access.Read
		h, err := handleOf[readHandle](r, in.Fh)
		if err != nil {
			return err
		}
		if n, err = h.read(r, buf[:min(len(buf), int(in.Size))], int64(in.Offset)); err == io.EOF {
			return nil
		}
		return err
	})
	if !status.Ok() {
		return nil, status
	}
	metrics.ServedBytes.Add(int64(n))
	return fuse.ReadResultData(buf[:n]), status
}

func (f *fileSystem) Write(interrupt <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	status := f.serve(interrupt, &in.InHeader, func(r *request) error {
		h, err := handleOf[writeHandle](r, in.Fh)
		if err != nil {
			return err
		}
		r.descriptors = in.LockOwner
		if in.Flags&syscall.O_APPEND != 0 && in.WriteFlags&fuse.WRITE_CACHE == 0 {
			return h.write(r, data, atTheEnd)
		}
		return h.write(r, data, int64(in.Offset))
	})
	if !status.Ok() {
		return 0, status
	}
	return uint32(len(data)), status
}

func (f *fileSystem) Flush(interrupt <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		if h, err := handleOf[writeHandle](r, in.Fh); err == nil {
			r.changes, r.descriptors = true, in.LockOwner
			return h.flush(r)
		}
		return nil
	})
}

func (f *fileSystem) Fsync(interrupt <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		if h, err := handleOf[writeHandle](r, in.Fh); err == nil {
			return h.sync()
		}
		return nil
	})
}

func (f *fileSystem) Release(interrupt <-chan struct{}, in *fuse.ReleaseIn) {
	f.serve(interrupt, &in.InHeader, func(*request) error {
		f.mu.Lock()
		h := f.handles[in.Fh]
		delete(f.handles, in.Fh)
		f.mu.Unlock()
		if h != nil {
			metrics.OpenFiles.Add(-1)
			h.release()
		}
		if _, isDir := h.(*listing); h != nil && !isDir {
			f.visit(in.NodeId, -1, false)
		}
		return nil
	})
}

// reader is a file open for reading.
type reader struct {
	fs      *fileSystem
	node    *node
	path    string
	file    vfs.File
	follows bool
	sample  readSample
}

func openToRead(r *request, n *node) (handle, uint32, error) {
	file, err := r.fs.pins.acquire(r, n)
	if err != nil {
		return nil, 0, err
	}
	program := r.thread.Name()
	// Old programs take an error in mid-file for its end. head reports one, and wants only the start.
	if program != "head" {
		if err := guard(func() error { return file.Check(r) }); err != nil {
			r.fs.pins.relinquish(n, true)
			return nil, 0, err
		}
	}
	r.fs.mu.Lock()
	n.opened = true
	r.fs.mu.Unlock()
	h := &reader{fs: r.fs, node: n, path: r.path, file: file}
	_, h.follows = file.(vfs.Follower)
	flags := uint32(fuse.FOPEN_NOFLUSH)
	size, known := file.KnownSize()
	// The page cache needs one request for a small file, and direct I/O two.
	small := known && size <= blockSize
	if !isFixed(file) || !small && r.fs.readers.readsLargeBlocks(program) {
		flags |= fuse.FOPEN_DIRECT_IO
	}
	return h, flags, nil
}

func (h *reader) read(r *request, p []byte, off int64) (int, error) {
	r.path, r.impatient = h.path, h.follows
	// A killed reader can be released while its read is still running.
	if h.fs.pins.use(h.node) == nil {
		return 0, errBadHandle
	}
	defer h.fs.pins.relinquish(h.node, false)
	h.fs.readers.observe(&h.sample, r.thread, len(p))
	return h.file.ReadAt(r, p, off)
}

func (h *reader) release() { h.fs.pins.relinquish(h.node, true) }
