package fs

import (
	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/views/vfs"
)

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
