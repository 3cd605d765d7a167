package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxDescendants bounds the cost of searching under a shell with many jobs.
const maxDescendants = 64

func list(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(-1)
	return names
}

// File is a file that is never renamed while it is open.
type File struct {
	Name  string // without its directory, which differs between mount namespaces
	Inode uint64
}

// descriptor is an open file of a process.
type descriptor struct {
	number string
	file   unix.Statx_t
	flags  uint64
}

func (d descriptor) writes(file File) bool {
	return d.file.Ino == file.Inode && d.flags&unix.O_ACCMODE != unix.O_RDONLY
}

// findDescriptor tells whether the process has a descriptor that matches, among those whose
// path holds name. It asks nothing of any file system, since that may be the one asking.
func (id ID) findDescriptor(name string, match func(descriptor) bool) Answer {
	dir, err := unix.Open(id.path("fd"), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return CannotSee
	}
	defer func() { _ = unix.Close(dir) }()
	var buf [unix.PathMax]byte
	for {
		n, _ := unix.ReadDirent(dir, buf[:])
		if n <= 0 {
			return No
		}
		_, _, descriptors := unix.ParseDirent(buf[:n], -1, nil)
		for _, fd := range descriptors {
			// The name rules out most descriptors in one system call.
			if n, err := unix.Readlinkat(dir, fd, buf[:]); errors.Is(err, unix.EACCES) {
				return CannotSee
			} else if err == nil && !bytes.Contains(buf[:n], []byte(name)) {
				continue
			}
			var file unix.Statx_t
			err := unix.Statx(dir, fd, unix.AT_STATX_DONT_SYNC, unix.STATX_INO|unix.STATX_TYPE|unix.STATX_SIZE, &file)
			if info := id.read("fdinfo/" + fd); err == nil && info != nil && match(descriptor{fd, file, number(info, "flags", 8)}) {
				return Yes
			}
		}
	}
}

// Writes tells whether the process has the file open for writing.
func (id ID) Writes(file File) Answer {
	writes := id.writes(file)
	if writes == CannotSee && id != 0 && (!id.Alive() || id.State().Phase >= Ending) {
		return No
	}
	return writes
}

func (id ID) writes(file File) Answer {
	if id == ID(os.Getpid()) {
		return No // the daemon holds many files, and none of its own mount
	}
	return id.findDescriptor(file.Name, func(d descriptor) bool { return d.writes(file) })
}

// ReadsFileOf reports whether the process is seen to have a regular file of a size open for reading.
func (id ID) ReadsFileOf(size int64) bool {
	return id.findDescriptor("", func(d descriptor) bool {
		return d.file.Mode&unix.S_IFMT == unix.S_IFREG && int64(d.file.Size) == size && d.flags&unix.O_ACCMODE == unix.O_RDONLY
	}) == Yes
}

// Heir returns a descendant of the process that was handed the file for writing, or 0.
func (id ID) Heir(file File) ID {
	queue := id.children()
	for i := 0; i < min(len(queue), maxDescendants); i++ {
		if queue[i].findDescriptor(file.Name, func(d descriptor) bool { return d.writes(file) && queue[i].keeps(d) }) == Yes {
			return queue[i]
		}
		queue = append(queue, queue[i].children()...)
	}
	return 0
}

// keeps is false for a copy marked close-on-exec, which any child holds for a moment after fork.
// Exec clears those marks before it closes the files one by one, and has no command line until
// later. In between, only the standard streams are taken to stay.
func (id ID) keeps(d descriptor) bool {
	return d.flags&unix.O_CLOEXEC == 0 && (len(d.number) == 1 && d.number <= "2" || len(id.read("cmdline")) > 0)
}

// Holder searches every process, which takes tens of milliseconds, for one that writes the file.
func Holder(file File) ID {
	for _, name := range list("/proc") {
		if id, err := strconv.ParseUint(name, 10, 32); err == nil && ID(id).writes(file) == Yes {
			return ID(id)
		}
	}
	return 0
}
