package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxDescendants bounds the cost of searching under a shell with many jobs.
const maxDescendants = 64

func (id ID) list(dir string) []string {
	f, err := os.Open(id.path(dir))
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(-1)
	return names
}

// Visible reports whether the descriptors of the process can be examined.
func (id ID) Visible() bool {
	return unix.Access(id.path("fd"), unix.R_OK) == nil
}

// File is a file that is never renamed while it is open.
type File struct {
	Name  string // without its directory, which differs between mount namespaces
	Inode uint64
}

// Writes reports whether the process has the file open for writing. It asks
// nothing of any file system, since that may be the one asking.
func (id ID) Writes(file File) bool { return id.writes(file, 0) }

func (id ID) writes(file File, withoutFlags uint64) bool {
	dir, err := unix.Open(id.path("fd"), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(dir) }()
	var buf [unix.PathMax]byte
	for {
		n, _ := unix.ReadDirent(dir, buf[:])
		if n <= 0 {
			return false
		}
		_, _, descriptors := unix.ParseDirent(buf[:n], -1, nil)
		for _, fd := range descriptors {
			// The name rules out most descriptors in one system call.
			if n, err := unix.Readlinkat(dir, fd, buf[:]); err == nil && !bytes.Contains(buf[:n], []byte(file.Name)) {
				continue
			}
			info := id.read("fdinfo/" + fd)
			flags := number(info, "flags", 8)
			if number(info, "ino", 10) == file.Inode && flags&unix.O_ACCMODE != unix.O_RDONLY && flags&withoutFlags == 0 {
				return true
			}
		}
	}
}

// DescendantWrites reports whether a descendant of the process was handed the
// file for writing. A copy marked close-on-exec does not count: any child
// holds one for a moment after fork.
func (id ID) DescendantWrites(file File) bool {
	queue := id.children()
	for i := 0; i < min(len(queue), maxDescendants); i++ {
		if queue[i] == ID(os.Getpid()) {
			continue // the daemon holds many files, and none of its own mount
		}
		if queue[i].writes(file, unix.O_CLOEXEC) {
			return true
		}
		queue = append(queue, queue[i].children()...)
	}
	return false
}

func (id ID) children() []ID {
	var children []ID
	for _, thread := range id.list("task") {
		for field := range strings.FieldsSeq(string(id.read("task/" + thread + "/children"))) {
			if child, err := strconv.ParseUint(field, 10, 32); err == nil {
				children = append(children, ID(child))
			}
		}
	}
	return children
}
