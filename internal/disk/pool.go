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
	open, _ := simplelru.NewLRU(max(size, 1), func(_ poolKey, f *pooledFile) { f.leave() }) // fails only for size < 1
	return &Pool{fsys: fsys, open: open}
}

// Reader returns a reader of an immutable file, which is opened when it is read.
func (p *Pool) Reader(path string) io.ReaderAt { return poolReader{p, path} }

// Close closes every file and fails later reads.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.open.Purge()
}

// Reset closes the files, so that those deleted give their space back and those
// replaced are seen anew. Reads in progress finish first.
func (p *Pool) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open.Purge()
}

// acquire needs p.mu.
func (p *Pool) acquire(key poolKey, mode Mode) (*pooledFile, error) {
	if p.closed {
		return nil, &fs.PathError{Op: "read", Path: key.path, Err: fs.ErrClosed}
	}
	pooled, ok := p.open.Get(key)
	if !ok {
		file, err := p.fsys.Open(key.path, mode)
		if err != nil {
			return nil, err
		}
		pooled = &pooledFile{File: file, users: 1}
		p.open.Add(key, pooled)
	}
	pooled.users++
	return pooled, nil
}

func (p *Pool) release(f *pooledFile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f.leave()
}

func (f *pooledFile) leave() {
	if f.users--; f.users == 0 {
		Release(f.File)
	}
}

type poolReader struct {
	pool *Pool
	path string
}

func (r poolReader) ReadAt(buf []byte, offset int64) (int, error) {
	r.pool.mu.Lock()
	file, err := r.pool.acquire(poolKey{path: r.path}, Read)
	r.pool.mu.Unlock()
	if err != nil {
		return 0, err
	}
	defer r.pool.release(file)
	return file.ReadAt(buf, offset)
}
