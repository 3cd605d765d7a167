package disk

import (
	"io/fs"
	"sync/atomic"
)

// Open is FS.Open for an existing file whose descriptor the pool may close between calls, unless that would end a lock
// or a claim. The next call finds the file by its path again, so a Sync need not report the failure of an earlier write.
func (p *Pool) Open(path string, mode Mode) (File, error) {
	h := &handle{pool: p, path: path, mode: mode}
	if err := h.use(func(File) error { return nil }); err != nil {
		return nil, err
	}
	return h, nil
}

// handle is a File of a Pool, whose lock guards it.
type handle struct {
	pool *Pool
	path string
	mode Mode

	file   *pooledFile    // the last that it had, which may have been closed
	held   map[int64]bool // claims, and TheLock
	closed atomic.Bool
}

func (h *handle) acquire() (*pooledFile, error) {
	if h.closed.Load() {
		return nil, &fs.PathError{Op: "use", Path: h.path, Err: fs.ErrClosed}
	}
	key := poolKey{h.path, h}
	return h.pool.acquire(h.path, h.mode, func() *pooledFile {
		if h.pool.open.Get(key); h.file == nil || h.file.users == 0 { // it may be open though no longer listed
			return nil
		}
		return h.file
	}, func(f *pooledFile) {
		h.file = f
		h.pool.open.Add(key, f)
	})
}

func (h *handle) use(call func(File) error) error {
	file, err := h.acquire()
	if err != nil {
		return err
	}
	defer h.pool.release(file)
	return call(file.File)
}

func ask[T any](h *handle, call func(File) (T, error)) (answer T, err error) {
	err = h.use(func(f File) (err error) {
		answer, err = call(f)
		return err
	})
	return answer, err
}

// note records, during a call, whether a lock or a claim is held.
func (h *handle) note(n int64, held bool) {
	h.pool.mu.Lock()
	defer h.pool.unlock()
	switch {
	case h.closed.Load() || h.held[n] == held:
	case !held:
		delete(h.held, n)
		h.pool.leave(h.file)
	case h.held == nil:
		h.held = map[int64]bool{}
		fallthrough
	default:
		h.held[n] = true
		h.file.users++
	}
}

func (h *handle) take(n int64, call func(File) error) error {
	return h.use(func(f File) error {
		err := call(f)
		if err == nil {
			h.note(n, true)
		}
		return err
	})
}

func (h *handle) give(n int64, call func(File)) {
	h.hint(func(f File) {
		call(f)
		h.note(n, false)
	})
}

// hint makes a call that means nothing for a file that cannot be opened.
func (h *handle) hint(call func(File)) {
	_ = h.use(func(f File) error {
		call(f)
		return nil
	})
}

func (h *handle) Close() error {
	h.pool.mu.Lock()
	defer h.pool.unlock()
	for range h.held {
		h.pool.leave(h.file)
	}
	h.held = nil
	h.closed.Store(true)
	h.pool.open.Remove(poolKey{h.path, h})
	return nil
}

func (h *handle) ReadAt(buf []byte, offset int64) (int, error) {
	return ask(h, func(f File) (int, error) { return f.ReadAt(buf, offset) })
}

func (h *handle) WriteAt(data []byte, offset int64) (int, error) {
	return ask(h, func(f File) (int, error) { return f.WriteAt(data, offset) })
}

func (h *handle) TryLock() (bool, error) {
	return ask(h, func(f File) (bool, error) {
		locked, err := f.TryLock()
		if locked {
			h.note(TheLock, true)
		}
		return locked, err
	})
}

func (h *handle) ClaimedIn(from, to int64) (bool, error) {
	return ask(h, func(f File) (bool, error) { return f.ClaimedIn(from, to) })
}

func (h *handle) Size() (int64, error) { return ask(h, File.Size) }
func (h *handle) Sync() error          { return h.use(File.Sync) }
func (h *handle) Truncate(size int64) error {
	return h.use(func(f File) error { return f.Truncate(size) })
}
func (h *handle) StartWriteback(offset, n int64) {
	h.hint(func(f File) { f.StartWriteback(offset, n) })
}
func (h *handle) Evict(offset, n int64)         { h.hint(func(f File) { f.Evict(offset, n) }) }
func (h *handle) Lock() error                   { return h.take(TheLock, File.Lock) }
func (h *handle) Unlock()                       { h.give(TheLock, File.Unlock) }
func (h *handle) Claim(n int64) error           { return h.take(n, func(f File) error { return f.Claim(n) }) }
func (h *handle) Unclaim(n int64)               { h.give(n, func(f File) { f.Unclaim(n) }) }
func (h *handle) Claimed(n int64) (bool, error) { return h.ClaimedIn(n, n+1) }
