package proc

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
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

// value returns the value of the line "key: value", or nil.
func value(text []byte, key string) []byte {
	for line := range bytes.Lines(text) {
		if name, value, _ := bytes.Cut(line, []byte(":")); string(name) == key {
			return bytes.TrimSpace(value)
		}
	}
	return nil
}

func number(text []byte, key string, base int) uint64 {
	n, _ := strconv.ParseUint(string(value(text, key)), base, 64)
	return n
}

// owners holds a guess at each thread's process. Threads share the slots.
var owners [1024]atomic.Uint32

// Process returns the process that a thread belongs to, or 0.
func (id ID) Process() ID {
	// Signal 0 is never sent: it tests a guess in one system call, without reading /proc.
	slot := &owners[int(id)%len(owners)]
	for _, guess := range [...]ID{ID(slot.Load()), id} {
		if err := unix.Tgkill(int(guess), int(id), 0); err == nil || errors.Is(err, unix.EPERM) {
			return guess
		}
	}
	process := ID(number(id.read("status"), "Tgid", 10))
	slot.Store(uint32(process))
	return process
}

// Parent returns the parent of the thread's process, or 0.
func (id ID) Parent() ID {
	parent, _ := strconv.ParseUint(id.statField(parentField), 10, 32)
	return ID(parent)
}

// Lineage returns the thread's process followed by its ancestors.
func (id ID) Lineage() []ID {
	var lineage []ID
	for process := id.Process(); process != 0 && len(lineage) < maxAncestors; process = process.Parent() {
		lineage = append(lineage, process)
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
