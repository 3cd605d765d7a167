package proc

import (
	"context"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Exit is how a thread is ending. The zero value is a thread that is running,
// or exiting with success.
type Exit struct {
	Signal syscall.Signal
	Code   int
}

// Task flags of the kernel, and their places in /proc/ID/stat.
const (
	flagExiting  = 0x4
	flagSignaled = 0x400

	firstFieldAfterName = 3
	flagsField          = 9
	exitCodeField       = 52
)

// Exit tells how the thread, which belongs to the user uid, is ending.
func (id ID) Exit(uid uint32) Exit {
	self := uint32(os.Geteuid())
	return parseExit(id.read("stat"), self == 0 || self == uid)
}

// parseExit reads /proc/ID/stat, which shows another user's exit code as 0.
func parseExit(stat []byte, codeVisible bool) Exit {
	fields := statFields(stat)
	if len(fields) <= exitCodeField-firstFieldAfterName {
		return Exit{}
	}
	flags, _ := strconv.ParseUint(string(fields[flagsField-firstFieldAfterName]), 10, 64)
	code, _ := strconv.ParseUint(string(fields[exitCodeField-firstFieldAfterName]), 10, 32)
	switch {
	case flags&flagSignaled != 0 && !codeVisible:
		return Exit{Signal: unix.SIGKILL}
	case flags&(flagSignaled|flagExiting) != 0:
		// The code decides, since a clean exit ends its other threads by signal.
		return exitOf(syscall.WaitStatus(code))
	}
	return Exit{}
}

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Signal: status.Signal()}
	}
	return Exit{Code: status.ExitStatus()}
}

// Watch follows one process, even once its id belongs to another.
type Watch struct {
	id    ID
	pidfd *os.File

	// As they were at the start.
	program         string
	caughtInterrupt bool
}

// Watch starts to follow the process. It returns nil if it cannot, and a nil
// Watch knows nothing.
func (id ID) Watch() *Watch {
	fd, err := unix.PidfdOpen(int(id), unix.PIDFD_NONBLOCK)
	if err != nil {
		return nil
	}
	status := id.read("status")
	return &Watch{id, os.NewFile(uintptr(fd), "pidfd"), string(value(status, "Name")), catchesInterrupt(status)}
}

// Await waits for the process to end, or for ctx, and tells how it ended.
func (w *Watch) Await(ctx context.Context) (exit Exit) {
	if w == nil {
		return exit
	}
	conn, err := w.pidfd.SyscallConn()
	if err != nil {
		return exit
	}
	defer context.AfterFunc(ctx, func() { _ = w.pidfd.SetReadDeadline(time.Now()) })()
	// The only error is the deadline, which leaves the process running.
	_ = conn.Read(func(fd uintptr) bool {
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); n <= 0 {
			return false
		}
		exit = w.outcome(int(fd))
		return true
	})
	return exit
}

// outcome reads the end of a process: /proc has it until the parent has waited,
// and the pidfd afterwards, from Linux 6.15.
func (w *Watch) outcome(pidfd int) Exit {
	asZombie := parseExit(w.id.read("stat"), true)
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(pidfd, &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
		return exitOf(syscall.WaitStatus(info.Exit_code))
	}
	return asZombie
}

// Close stops following the process.
func (w *Watch) Close() {
	if w != nil {
		_ = w.pidfd.Close()
	}
}
