// Package scratch holds temporary bytes: in memory while there is room, and after that on disk, under checksums.
// A [File] takes blocks in any order, and a [Stream] is written from front to back.
package scratch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

// Create makes a file that has no name, and so vanishes when it is closed.
type Create func() (disk.File, error)

// InTempDir is a Create for the system's folder of temporary files.
func InTempDir() (disk.File, error) { return disk.Unnamed(os.TempDir()) }

// Room is the memory that a File may use, such as a memory.Allowance.
type Room interface {
	// Cover reports whether so many bytes in all may be held.
	Cover(bytes int64) bool
	Release()
}

// File keeps blocks in memory until its Room refuses one, and on disk from then on.
// It is safe for concurrent use, and must be closed.
type File struct {
	Create Create
	Room   Room // nil puts every block on disk

	mu            sync.Mutex
	file          disk.File
	held, spilled int64
}

// Block is some bytes in a File.
type Block struct {
	data   []byte // nil if it is on disk
	offset int64
	size   int
	sum    uint64
}

// Size is the length of the block.
func (b Block) Size() int { return b.size }

// OnDisk reports whether Get needs a buffer for the block.
func (b Block) OnDisk() bool { return len(b.data) < b.size }

// Put copies data.
func (f *File) Put(data []byte) (Block, error) {
	offset, inMemory, err := f.allot(int64(len(data)))
	if inMemory {
		return Block{data: bytes.Clone(data), size: len(data)}, nil
	}
	if err == nil {
		_, err = f.file.WriteAt(data, offset)
	}
	if err != nil {
		return Block{}, fmt.Errorf("cannot write a scratch file: %w", err)
	}
	return Block{offset: offset, size: len(data), sum: xxh3.Hash(data)}, nil
}

func (f *File) allot(n int64) (offset int64, inMemory bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n == 0 || f.file == nil && f.Room != nil && f.Room.Cover(f.held+n) {
		f.held += n
		return 0, true, nil
	}
	if f.file == nil {
		file, err := f.Create()
		if err != nil {
			return 0, false, err
		}
		f.file = file
	}
	f.spilled += n
	return f.spilled - n, false, nil
}

// Get returns a block's bytes, read-only. It reads one that is on disk into buffer, which it may grow.
func (f *File) Get(b Block, buffer *[]byte) ([]byte, error) {
	if !b.OnDisk() {
		return b.data, nil
	}
	*buffer = slices.Grow((*buffer)[:0], b.size)[:b.size]
	if n, err := f.file.ReadAt(*buffer, b.offset); n < b.size {
		if errors.Is(err, io.EOF) { // which is no reader's
			err = errors.New("it is cut short")
		}
		return nil, fmt.Errorf("cannot read back a scratch file: %w", err)
	}
	if xxh3.Hash(*buffer) != b.sum {
		return nil, fault.Damaged.Errorf("a scratch file fails its checksum; check the disk and try again")
	}
	return *buffer, nil
}

// Size is the bytes of all blocks.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.held + f.spilled
}

// Close frees the memory and the disk space. It may be called twice.
func (f *File) Close() {
	if f.Room != nil {
		f.Room.Release()
	}
	if f.file != nil {
		disk.Release(f.file)
	}
}
