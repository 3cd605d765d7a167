package proc

import (
	"bytes"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ID names a process or one of its threads.
type ID uint32

// maxAncestors ends the walk up a process tree that changes under it.
const maxAncestors = 64

func (id ID) path(name string) string {
	return "/proc/" + strconv.FormatUint(uint64(id), 10) + "/" + name
}

// read returns a small file of the process, or nil. It avoids os.ReadFile,
// whose extra system calls would double the cost of opening a result.
func (id ID) read(name string) []byte {
	fd, err := unix.Open(id.path(name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	var buf [4096]byte
	n, err := unix.Read(fd, buf[:])
	if closeErr := unix.Close(fd); err != nil || closeErr != nil {
		return nil
	}
	return bytes.Clone(buf[:n])
}

// number returns the value of the line "key: value", or 0.
func number(text []byte, key string, base int) uint64 {
	for line := range bytes.Lines(text) {
		if name, value, _ := bytes.Cut(line, []byte(":")); string(name) == key {
			n, _ := strconv.ParseUint(string(bytes.TrimSpace(value)), base, 64)
			return n
		}
	}
	return 0
}

// Family returns the process that a thread belongs to, and that one's parent.
func (id ID) Family() (process, parent ID) {
	status := id.read("status")
	return ID(number(status, "Tgid", 10)), ID(number(status, "PPid", 10))
}

// Lineage returns the thread's process followed by its ancestors.
func (id ID) Lineage() []ID {
	process, parent := id.Family()
	if process == 0 {
		return nil
	}
	lineage := []ID{process}
	for parent != 0 && len(lineage) < maxAncestors {
		// A parent is a process, not a thread, so the cheaper stat file will do.
		next, _ := strconv.ParseUint(parent.statField(parentField), 10, 32)
		lineage, parent = append(lineage, parent), ID(next)
	}
	return lineage
}

// Name returns the name of the program that is running.
func (id ID) Name() string {
	return strings.TrimSuffix(string(id.read("comm")), "\n")
}

// Reads returns how many read calls the process has made, and their bytes.
func (id ID) Reads() (calls, size uint64) {
	counters := id.read("io")
	return number(counters, "syscr", 10), number(counters, "rchar", 10)
}

// Doomed reports whether a pending signal will end the thread as soon as its
// system call returns.
func (id ID) Doomed() bool {
	status := id.read("status")
	pending := number(status, "SigPnd", 16) | number(status, "ShdPnd", 16)
	survived := number(status, "SigBlk", 16) | number(status, "SigIgn", 16) | number(status, "SigCgt", 16)
	for _, harmless := range []syscall.Signal{
		unix.SIGCHLD, unix.SIGCONT, unix.SIGURG, unix.SIGWINCH,
		unix.SIGSTOP, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU,
	} {
		survived |= 1 << (harmless - 1)
	}
	return pending&^survived != 0
}
