// Package spill holds bytes in memory while there is room for them, and in a scratch file after that.
package spill

import (
	"fmt"
	"io"

	"example.com/tablefs/internal/disk"
)

// Scratch is space on disk, which vanishes when it is closed.
type Scratch interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// File is written from front to back by one goroutine, then read by any. It must be closed.
type File struct {
	Create func() (Scratch, error)
	// Fits reports whether so many bytes in all may stay in memory. If it is nil, none do.
	Fits func(bytes int64) bool

	held    pieces
	spilled Scratch
	size    int64
}

func (f *File) Write(data []byte) (n int, err error) {
	if f.spilled == nil && f.Fits != nil && f.Fits(f.size+int64(len(data))) {
		f.held.add(data)
		f.size += int64(len(data))
		return len(data), nil
	}
	if err = f.spill(); err == nil {
		n, err = f.spilled.WriteAt(data, f.size)
	}
	if f.size += int64(n); err != nil {
		return n, fmt.Errorf("cannot write a temporary file: %w", err)
	}
	return n, nil
}

func (f *File) spill() error {
	if f.spilled != nil {
		return nil
	}
	file, err := f.Create()
	if err != nil {
		return err
	}
	for i := 0; i < len(f.held) && err == nil; i++ {
		_, err = file.WriteAt(f.held[i], int64(i)*pieceBytes)
	}
	f.spilled, f.held = file, nil
	return err
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(dst []byte, offset int64) (int, error) {
	if f.spilled == nil {
		return f.held.ReadAt(dst, offset)
	}
	return f.spilled.ReadAt(dst, offset)
}

// Bytes returns some of what was written, read-only. It seldom copies what is in memory.
func (f *File) Bytes(start, end int64) ([]byte, error) {
	if rest := f.held.from(start); int64(len(rest)) >= end-start {
		return rest[:end-start], nil
	}
	data := make([]byte, end-start)
	if n, err := f.ReadAt(data, start); n < len(data) {
		return nil, fmt.Errorf("cannot read back a temporary file: %w", err)
	}
	return data, nil
}

// Size is how many bytes have been written.
func (f *File) Size() int64 { return f.size }

// OnDisk reports whether the bytes have left memory.
func (f *File) OnDisk() bool { return f.spilled != nil }

// Close frees the memory or the scratch space, even if something still refers to the File.
func (f *File) Close() {
	f.held = nil
	if f.spilled != nil {
		disk.Release(f.spilled)
	}
}
