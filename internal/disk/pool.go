package disk

import (
	"io"
	"io/fs"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Pool reads any number of immutable files through a bounded number of descriptors.
type Pool struct {
	fsys   FS
	mu     sync.Mutex
	open   *simplelru.LRU[string, *pooledFile]
	closed bool
}

type pooledFile struct {
	File
	users int // reads in progress, plus one while the pool lists the file
}

// NewPool returns a pool that keeps at most size files open between reads.
func NewPool(fsys FS, size int) *Pool {
	open, _ := simplelru.NewLRU(max(size, 1), func(_ string, f *pooledFile) { f.leave() }) // fails only for size < 1
	return &Pool{fsys: fsys, open: open}
}

// Reader returns a reader of the file, which is opened when it is read.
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

func (p *Pool) acquire(path string) (*pooledFile, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrClosed}
	}
	pooled, ok := p.open.Get(path)
	if !ok {
		file, err := p.fsys.Open(path, Read)
		if err != nil {
			return nil, err
		}
		pooled = &pooledFile{File: file, users: 1}
		p.open.Add(path, pooled)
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
	file, err := r.pool.acquire(r.path)
	if err != nil {
		return 0, err
	}
	defer r.pool.release(file)
	return file.ReadAt(buf, offset)
}
