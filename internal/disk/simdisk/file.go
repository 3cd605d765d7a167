package simdisk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"syscall"
)

type file struct {
	process  *Process
	inode    *inode
	path     string
	writable bool
}

func (f *file) do(op string, action func() error) error {
	return f.process.do(op, f.path, false, func() error {
		if !f.process.open[f] {
			return fs.ErrClosed
		}
		return action()
	})
}

func (f *file) ReadAt(buf []byte, offset int64) (n int, err error) {
	err = f.do("read", func() error {
		n, err = bytes.NewReader(f.inode.data).ReadAt(buf, offset)
		return err
	})
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, err
}

// WriteAt, when it fails, has still written the whole sectors of its first half.
func (f *file) WriteAt(data []byte, offset int64) (int, error) {
	f.process.disk.mu.Lock()
	defer f.process.disk.mu.Unlock()
	if !f.process.open[f] || !f.writable {
		return 0, named("write", f.path, syscall.EBADF)
	}
	n, start, end := f.inode, int(offset), int(offset)+len(data)
	err := f.process.step("write", f.path, end > len(n.data))
	if err != nil {
		end = (start + len(data)/2) / sectorSize * sectorSize
	}
	if errors.Is(err, syscall.ENOSPC) {
		end = min(end, len(n.data))
	}
	if end <= start {
		return 0, named("write", f.path, err)
	}
	n.resize(max(end, len(n.data)))
	n.touch(start, end)
	return copy(n.data[start:end], data), named("write", f.path, err)
}

func (f *file) Size() (size int64, err error) {
	err = f.do("stat", func() error {
		size = int64(len(f.inode.data))
		return nil
	})
	return size, err
}

func (f *file) Truncate(size int64) error {
	return f.do("truncate", func() error {
		f.inode.resize(int(size))
		return nil
	})
}

func (f *file) Sync() error {
	f.process.disk.mu.Lock()
	defer f.process.disk.mu.Unlock()
	if !f.process.open[f] {
		return named("sync", f.path, fs.ErrClosed)
	}
	n, err := f.inode, f.process.step("sync", f.path, false)
	if err == nil {
		n.synced = n.writtenBack(len(n.data), func() bool { return true })
	}
	if !errors.Is(err, ErrKilled) {
		clear(n.dirty)
	}
	return named("sync", f.path, err)
}

func (f *file) StartWriteback(int64, int64) {}

func (f *file) Evict(int64, int64) {}

func (f *file) TryLock() (locked bool, err error) {
	err = f.do("lock", func() error {
		if locked = f.inode.lock == nil || f.inode.lock == f; locked {
			f.inode.lock = f
		}
		return nil
	})
	return locked, err
}

func (f *file) Lock() error {
	return f.do("lock", func() error {
		for f.inode.lock != nil && f.inode.lock != f {
			f.process.disk.changed.Wait()
		}
		if !f.process.open[f] {
			return fs.ErrClosed
		}
		f.inode.lock = f
		return nil
	})
}

func (f *file) Unlock() {
	f.process.disk.mu.Lock()
	defer f.process.disk.mu.Unlock()
	f.process.run()
	f.unlock()
}

func (f *file) unlock() {
	if f.inode.lock == f {
		f.inode.lock = nil
		f.process.disk.changed.Broadcast()
	}
}

func (f *file) Claim(n int64) error {
	return f.do("claim", func() error {
		f.inode.claims[f] = append(f.inode.claims[f], n)
		return nil
	})
}

func (f *file) Unclaim(n int64) {
	f.process.disk.mu.Lock()
	defer f.process.disk.mu.Unlock()
	if claims, ok := f.inode.claims[f]; ok {
		f.inode.claims[f] = slices.DeleteFunc(claims, func(claim int64) bool { return claim == n })
	}
}

func (f *file) Claimed(n int64) (bool, error) { return f.ClaimedIn(n, n+1) }

func (f *file) ClaimedIn(from, to int64) (claimed bool, err error) {
	matches := func(claim int64) bool { return from <= claim && claim < to }
	err = f.do("test a claim", func() error {
		for other, claims := range f.inode.claims {
			claimed = claimed || other != f && slices.ContainsFunc(claims, matches)
		}
		return nil
	})
	return claimed, err
}

func (f *file) Close() error {
	f.process.disk.mu.Lock()
	defer f.process.disk.mu.Unlock()
	f.close()
	return nil
}

func (f *file) close() {
	f.unlock()
	delete(f.inode.claims, f)
	delete(f.process.open, f)
}
