package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"example.com/tablefs/internal/fault"
)

// OS is the real file system.
type OS struct{}

var openFlags = [...]int{
	Read:   unix.O_RDONLY,
	Update: unix.O_RDWR,
	Create: unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC,
	Direct: unix.O_WRONLY | unix.O_DIRECT,
}

// Open avoids os.OpenFile, which spends several system calls on learning that a
// regular file cannot be polled.
func (OS) Open(path string, mode Mode) (File, error) {
	var fd int
	err := call("open", path, func() (err error) {
		fd, err = unix.Open(path, openFlags[mode]|unix.O_CLOEXEC, 0o600)
		return err
	})
	if err != nil {
		return nil, err
	}
	return osFile{os.NewFile(uintptr(fd), path)}, nil
}

func (OS) Mkdir(path string) error      { return os.Mkdir(path, 0o700) }
func (OS) MakePrivate(dir string) error { return os.Chmod(dir, 0o700) }
func (OS) Rename(from, to string) error { return os.Rename(from, to) }
func (OS) Remove(path string) error     { return os.Remove(path) }

func (OS) List(dir string) ([]string, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer Release(file)
	names, err := file.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

func (OS) SyncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer Release(file)
	return file.Sync()
}

func (OS) Space(dir string) (Space, error) {
	var stat unix.Statfs_t
	err := call("statfs", dir, func() error { return unix.Statfs(dir, &stat) })
	return Space{Total: stat.Blocks * uint64(stat.Frsize), Free: stat.Bavail * uint64(stat.Frsize)}, err
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f osFile) Sync() error { return f.control("sync", unix.Fdatasync) }

// StartWriteback does not wait, so a write error is left for Sync to report.
func (f osFile) StartWriteback(offset, length int64) {
	_ = f.control("write back", func(fd int) error {
		return unix.SyncFileRange(fd, offset, length, unix.SYNC_FILE_RANGE_WRITE)
	})
}

func (f osFile) Evict(offset, length int64) {
	_ = f.control("evict", func(fd int) error { return unix.Fadvise(fd, offset, length, unix.FADV_DONTNEED) })
}

func (f osFile) TryLock() (bool, error) {
	err := f.control("lock", func(fd int) error { return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

func (f osFile) Lock() error {
	return f.control("lock", func(fd int) error { return unix.Flock(fd, unix.LOCK_EX) })
}

// Unlock can fail only on a closed file, which holds no lock.
func (f osFile) Unlock() {
	_ = f.control("unlock", func(fd int) error { return unix.Flock(fd, unix.LOCK_UN) })
}

// Claim takes a shared lock on the byte at offset n. Unlike a pid, such a lock
// means the same in every container, is never reused, and needs no disk space.
func (f osFile) Claim(n int64) error {
	return f.control("lock", func(fd int) error {
		return unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK, Start: n, Len: 1})
	})
}

// Unclaim can fail only for want of kernel memory, and the claim then lasts until Close.
func (f osFile) Unclaim(n int64) {
	_ = f.control("unlock", func(fd int) error {
		return unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK, Start: n, Len: 1})
	})
}

func (f osFile) Claimed(n int64) (bool, error) { return f.ClaimedIn(n, n+1) }

func (f osFile) ClaimedIn(from, to int64) (bool, error) {
	if to <= from { // a length of 0 would mean every later number
		return false, nil
	}
	probe := unix.Flock_t{Type: unix.F_WRLCK, Start: from, Len: to - from}
	err := f.control("test a lock on", func(fd int) error {
		return unix.FcntlFlock(uintptr(fd), unix.F_OFD_GETLK, &probe)
	})
	return probe.Type != unix.F_UNLCK, err
}

// control runs a system call while keeping the descriptor from being closed.
func (f osFile) control(op string, do func(fd int) error) error {
	conn, err := f.SyscallConn()
	if err != nil {
		return err
	}
	closed := conn.Control(func(fd uintptr) {
		err = call(op, f.Name(), func() error { return do(int(fd)) })
	})
	if closed != nil {
		return &fs.PathError{Op: op, Path: f.Name(), Err: closed}
	}
	return err
}

// call repeats a system call that a signal interrupts, and names the file in its error.
func call(op, path string, do func() error) error {
	for {
		switch err := do(); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
}

// Unnamed creates a file in a directory of the real file system that others may
// share, and removes its name.
func Unnamed(dir string) (File, error) {
	file, err := os.CreateTemp(dir, "tablefs-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		Release(file)
		return nil, err
	}
	return osFile{file}, nil
}

// remoteStart matches how a URL, [user@]host:path and a Windows share begin.
var remoteStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(([^/:\s]+@)?(\w[\w.+-]*|\[[^/\]]+\]):|\\\\)`)
})

// AbsPath makes a path that a user gave absolute. It refuses what was meant for
// another machine, and repeats only the start of that, since a URL may hold a password.
func AbsPath(path string) (string, error) {
	if start := remoteStart().FindString(path); start != "" {
		return "", fault.Invalid.Errorf("a path that starts with %q looks like a URL or host:path, which cannot be used here; "+
			"for a local directory of that name, write ./%s... instead", start, start)
	}
	return filepath.Abs(path)
}

// RealPath is an AbsPath without symbolic links, of which the end need not exist.
func RealPath(path string) (string, error) {
	path, err := AbsPath(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		parent, err := RealPath(filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	}
	return resolved, err
}

// Contains reports whether a path is dir or lies inside it, going by their names.
func Contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
