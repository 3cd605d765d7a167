package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ID names a process or one of its threads.
type ID uint32

// Answer is the reply to a question that may have none.
type Answer uint8

const (
	CannotSee Answer = iota
	No
	Yes
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// procIsOurs is false under another pid namespace's /proc, where an id names another process.
var procIsOurs = sync.OnceValue(func() bool {
	self, err := os.Readlink("/proc/self")
	return err == nil && self == strconv.Itoa(os.Getpid())
})

func (id ID) path(name string) string {
	if !procIsOurs() {
		return ""
	}
	return "/proc/" + strconv.FormatUint(uint64(id), 10) + "/" + name
}

// read returns a file of the process, or nil. It avoids os.ReadFile, whose
// extra system calls would double the cost of opening a result.
func (id ID) read(name string) (text []byte) {
	fd, err := unix.Open(id.path(name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	var buf [4096]byte
	for {
		n, err := unix.Read(fd, buf[:])
		if err != nil {
			return nil
		}
		if text = append(text, buf[:n]...); n < len(buf) {
			return text
		}
	}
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

func numbers[N ~uint32](text []byte) (all []N) {
	for field := range bytes.FieldsSeq(text) {
		if n, err := strconv.ParseUint(string(field), 10, 32); err == nil {
			all = append(all, N(n))
		}
	}
	return all
}

// Status is what a process is doing. The zero value is that of one that cannot be seen.
type Status struct {
	Program string
	// Runnable says that it is running, or waiting for a core or the disk.
	Runnable bool
	// CatchesInterrupt says that it has a handler for SIGINT.
	CatchesInterrupt bool
	// IgnoresUserSignals says that it ignores SIGUSR1 and SIGUSR2.
	IgnoresUserSignals bool
}

// Status describes the process.
func (id ID) Status() Status {
	status := id.read("status")
	state := value(status, "State")
	return Status{
		Program:            string(value(status, "Name")),
		Runnable:           len(state) > 0 && slices.Contains([]byte("RD"), state[0]),
		CatchesInterrupt:   number(status, "SigCgt", 16)&bit(unix.SIGINT) != 0,
		IgnoresUserSignals: ^number(status, "SigIgn", 16)&(bit(unix.SIGUSR1)|bit(unix.SIGUSR2)) == 0,
	}
}

// Name returns the name of the program that is running, or "".
func (id ID) Name() string {
	return strings.TrimSuffix(string(id.read("comm")), "\n")
}

// Groups returns the thread's supplementary groups, if they can be seen. A kernel
// thread acts with credentials that /proc does not show.
func (id ID) Groups() (groups []uint32, seen bool) {
	status := id.read("status")
	return numbers[uint32](value(status, "Groups")), status != nil && !id.InKernel()
}

// Reads returns how many read calls the process has made, and their bytes.
func (id ID) Reads() (calls, size uint64) {
	counters := id.read("io")
	return number(counters, "syscr", 10), number(counters, "rchar", 10)
}

// Worked returns the processor time that the thread has had.
func (id ID) Worked() time.Duration {
	running, _, _ := bytes.Cut(id.read("schedstat"), []byte(" "))
	nanoseconds, _ := strconv.ParseInt(string(running), 10, 64)
	return time.Duration(nanoseconds)
}

// Doomed tells whether a pending signal will end the thread as soon as its system call returns.
func (id ID) Doomed() Answer {
	status := id.read("status")
	if status == nil {
		return CannotSee
	}
	return answer((number(status, "SigPnd", 16)|number(status, "ShdPnd", 16))&fatalSignals(status) != 0)
}

// Signalled reports whether a signal waits that the thread has not blocked.
func (id ID) Signalled() Answer {
	status := id.read("status")
	if status == nil {
		return CannotSee
	}
	return answer((number(status, "SigPnd", 16)|number(status, "ShdPnd", 16))&^number(status, "SigBlk", 16) != 0)
}

func bit(signal syscall.Signal) uint64 { return 1 << (signal - 1) }

// fatalSignals returns the set of signals that would end the thread.
func fatalSignals(status []byte) uint64 {
	survived := number(status, "SigBlk", 16) | number(status, "SigIgn", 16) | number(status, "SigCgt", 16)
	for _, harmless := range []syscall.Signal{
		unix.SIGCHLD, unix.SIGCONT, unix.SIGURG, unix.SIGWINCH,
		unix.SIGSTOP, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU,
	} {
		survived |= bit(harmless)
	}
	return ^survived
}
