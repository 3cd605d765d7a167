package proc

import (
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

// Writes reports whether the process has the inode open for writing. It asks
// nothing of the inode's file system, which may be the one asking.
func (id ID) Writes(inode uint64) bool { return id.writes(inode, 0) }

func (id ID) writes(inode, withoutFlags uint64) bool {
	for _, fd := range id.list("fdinfo") {
		info := id.read("fdinfo/" + fd)
		flags := number(info, "flags", 8)
		if number(info, "ino", 10) == inode && flags&unix.O_ACCMODE != unix.O_RDONLY && flags&withoutFlags == 0 {
			return true
		}
	}
	return false
}

// DescendantWrites reports whether a descendant of the process was handed the
// inode for writing. A copy marked close-on-exec does not count: any child
// holds one for a moment after fork.
func (id ID) DescendantWrites(inode uint64) bool {
	queue := id.children()
	for i := 0; i < min(len(queue), maxDescendants); i++ {
		if queue[i] == ID(os.Getpid()) {
			continue // the daemon holds many files, and none of its own mount
		}
		if queue[i].writes(inode, unix.O_CLOEXEC) {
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
