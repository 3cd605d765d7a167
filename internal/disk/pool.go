package disk

import (
	"io"
	"io/fs"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sys/unix"
)

// Descriptors is how many files the process may have open.
var Descriptors = sync.OnceValue(func() int {
	const most = 1 << 20
	limit := unix.Rlimit{Cur: 1024}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // fails only for a wrong resource
	return int(min(limit.Cur, most))
})

// Pool keeps any number of files at hand through a bounded number of descriptors.
type Pool struct {
	fsys   FS
	mu     sync.Mutex
	open   *simplelru.LRU[poolKey, *pooledFile]
	closed bool
	spent  []File // to be closed once the lock is free
}

// poolKey has no handle for an immutable file, whose readers share a descriptor.
type poolKey struct {
	path   string
	handle *handle
}

type pooledFile struct {
	File
	users int // calls in progress, plus one while the pool lists the file, and one for each lock or claim
}

// NewPool returns a pool that keeps at most size files open between calls, besides those that hold a lock or a claim.
func NewPool(fsys FS, size int) *Pool {
	p := &Pool{fsys: fsys}
	p.open, _ = simplelru.NewLRU(max(size, 1), func(_ poolKey, f *pooledFile) { p.leave(f) }) // fails only for size < 1
	return p
}

// unlock keeps a slow close, as of a large file that was deleted, from holding up the other files.
func (p *Pool) unlock() {
	spent := p.spent
	p.spent = nil
	p.mu.Unlock()
	for _, file := range spent {
		Release(file)
	}
}

// Reader returns a reader of an immutable file, which is opened when it is read.
func (p *Pool) Reader(path string) io.ReaderAt { return poolReader{p, path} }

// Close closes every file and fails later reads.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.unlock()
	p.closed = true
	p.open.Purge()
}

// Reset closes the files, so that those deleted give their space back and those
// replaced are seen anew. Reads in progress finish first.
func (p *Pool) Reset() {
	p.mu.Lock()
	defer p.unlock()
	p.open.Purge()
}

// acquire opens the file, without the lock, unless find has it. It gives a new one to keep.
func (p *Pool) acquire(path string, mode Mode, find func() *pooledFile, keep func(*pooledFile)) (*pooledFile, error) {
	var fresh File
	for {
		p.mu.Lock()
		pooled, closed := find(), p.closed
		switch {
		case fresh != nil && (closed || pooled != nil):
			p.spent = append(p.spent, fresh)
		case fresh != nil:
			pooled = &pooledFile{File: fresh, users: 1}
			keep(pooled)
		}
		if pooled != nil {
			pooled.users++
		}
		p.unlock()
		if pooled != nil {
			return pooled, nil
		} else if closed {
			return nil, &fs.PathError{Op: "use", Path: path, Err: fs.ErrClosed}
		}
		var err error
		if fresh, err = p.fsys.Open(path, mode); err != nil {
			return nil, err
		}
	}
}

func (p *Pool) release(f *pooledFile) {
	p.mu.Lock()
	defer p.unlock()
	p.leave(f)
}

func (p *Pool) leave(f *pooledFile) {
	if f.users--; f.users == 0 {
		p.spent = append(p.spent, f.File)
	}
}

type poolReader struct {
	pool *Pool
	path string
}

func (r poolReader) ReadAt(buf []byte, offset int64) (int, error) {
	key := poolKey{path: r.path}
	file, err := r.pool.acquire(r.path, Read, func() *pooledFile {
		found, _ := r.pool.open.Get(key)
		return found
	}, func(f *pooledFile) { r.pool.open.Add(key, f) })
	if err != nil {
		return 0, err
	}
	defer r.pool.release(file)
	return file.ReadAt(buf, offset)
}
