// Package disk is the one interface through which a store touches storage, so
// that tests can put a disk that crashes and fails in place of the real one.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"
)

// FS is a file system. What it creates is private to its owner. A change to a
// directory is durable only after SyncDir, and one to a file only after Sync.
type FS interface {
	Open(path string, mode Mode) (File, error)
	Mkdir(path string) error
	// MakePrivate closes an existing directory to all but its owner.
	MakePrivate(dir string) error
	// List returns the names in a directory, sorted.
	List(dir string) ([]string, error)
	// Rename is atomic: a crash leaves the old name or the new.
	Rename(from, to string) error
	// Remove deletes a file or an empty directory.
	Remove(path string) error
	SyncDir(dir string) error
	Space(dir string) (Space, error)
	// Network tells where a path is, or would be if it were made.
	Network(path string) (Network, error)
	// Holder finds a process that has a claim on a file, or TheLock, if one can be seen.
	Holder(path string, claim int64) (Process, bool)
}

// Mode says how to open a file.
type Mode int

const (
	Read   Mode = iota // an existing file, or a directory in order to lock it
	Update             // an existing file, for reading and writing
	Create             // a new or emptied file, for reading and writing
	Direct             // an existing file, for writing whole aligned pages past the page cache
)

// File is an open file. Its locks and claims end when it is closed or its
// process dies, and they bind other Files in the same process too.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
	// StartWriteback hints that a range is complete, to shorten a later Sync.
	StartWriteback(offset, length int64)
	// Evict hints that a range that has been written back will not be read soon.
	Evict(offset, length int64)
	// TryLock takes the exclusive lock on the file, unless another File has it.
	TryLock() (bool, error)
	// Lock waits for that lock without a bound. It is for package wait alone.
	Lock() error
	Unlock()
	// Claim marks a non-negative number as in use. Claims never conflict.
	Claim(n int64) error
	// Claimed reports whether another open File has claimed the number.
	Claimed(n int64) (bool, error)
	// ClaimedIn is Claimed for any number that is at least from and less than to.
	ClaimedIn(from, to int64) (bool, error)
	// Unclaim ends this File's claim on the number.
	Unclaim(n int64)
}

// Space is the size of a file system and what is left of it, in bytes.
type Space struct{ Total, Free uint64 }

// WriteFile writes and syncs a whole file. The caller syncs the directory.
func WriteFile(fsys FS, path string, data []byte) error {
	file, err := fsys.Open(path, Create)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(data, 0); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// MakeDirs creates a directory and its missing parents. The whole path is durable
// afterwards, even if part of it was left by a process that died before syncing.
func MakeDirs(fsys FS, dir string) error {
	parent := filepath.Dir(dir)
	if parent == dir {
		return nil
	}
	if err := MakeDirs(fsys, parent); err != nil {
		return err
	}
	return MakeDir(fsys, dir)
}

// MakeDir is MakeDirs for a directory whose parent is known to be durable.
func MakeDir(fsys FS, dir string) error {
	err := fsys.Mkdir(dir)
	existed := errors.Is(err, fs.ErrExist)
	if err != nil && !existed {
		return err
	}
	err = fsys.SyncDir(filepath.Dir(dir))
	if existed && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EROFS)) {
		return nil // a parent that is unreadable or cannot be synced is not ours
	}
	return err
}

// RemoveIfPresent is Remove for a file that may be gone already.
func RemoveIfPresent(fsys FS, path string) error {
	if err := fsys.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveTree deletes a file, or a directory with all that it holds, if it is there.
func RemoveTree(fsys FS, path string) error {
	if err := RemoveIfPresent(fsys, path); !errors.Is(err, syscall.ENOTEMPTY) {
		return err
	}
	names, err := fsys.List(path)
	for _, name := range names {
		err = errors.Join(err, RemoveTree(fsys, filepath.Join(path, name)))
	}
	if err != nil {
		return err
	}
	return RemoveIfPresent(fsys, path)
}

// Release closes a file whose content is synced or of no further use, so that a
// failure to close it loses nothing.
func Release(file io.Closer) { _ = file.Close() }
