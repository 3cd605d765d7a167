package proc

import (
	"errors"
	"math/bits"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Phase is how far a thread is on its way out.
type Phase uint8

const (
	Unseen  Phase = iota
	Running       // not known to be ending
	Ending        // ending or gone, in a way that cannot be seen
	Ended         // ending or gone, as Signal and Code say
)

// State is whether and how a thread ends.
type State struct {
	Phase  Phase
	Signal syscall.Signal
	Code   int
}

func endedWith(status syscall.WaitStatus) State {
	if status.Signaled() {
		return State{Phase: Ended, Signal: status.Signal()}
	}
	return State{Phase: Ended, Code: status.ExitStatus()}
}

// Task flags of the kernel.
const (
	flagExiting  = 0x4
	flagDumped   = 0x200
	flagSignaled = 0x400
	flagKernel   = 0x200000
)

// State tells whether the thread is ending, and how if /proc shows that.
func (id ID) State() State {
	stat := id.stat()
	if len(stat) == 0 {
		return State{Phase: [...]Phase{CannotSee: Unseen, Yes: Running, No: Ending}[id.Process().hasMemory()]}
	}
	flags := stat.number(flagsField)
	if flags&(flagSignaled|flagExiting) == 0 {
		return State{Phase: Running}
	}
	state := id.exitStatus(stat)
	if state.Phase == Ended {
		return state
	}
	status := id.read("status")
	if os.Geteuid() == 0 {
		asOwner(status, func() { state = id.exitStatus(id.stat()) })
	}
	if signal := killer(flags, status); signal != 0 && state.Phase != Ended {
		return State{Phase: Ended, Signal: signal}
	}
	return state
}

// exitStatus reads the code of an ending thread. /proc shows it as 0 to those
// who may not trace the thread, and refuses them its links.
func (id ID) exitStatus(stat stat) State {
	// The kernel flags the thread, stores the code and then takes its memory, and /proc reads
	// the code before the rest. So 0 counts only in a look after one that found no memory.
	if stat.number(exitCodeField) == 0 {
		if stat.number(memoryField) != 0 {
			return State{Phase: Running}
		}
		stat = id.stat()
	}
	code := stat.number(exitCodeField)
	if code == 0 {
		var target [1]byte
		if _, err := unix.Readlink(id.path("cwd"), target[:]); len(stat) == 0 || errors.Is(err, unix.EACCES) || !id.Alive() {
			return State{Phase: Ending}
		}
	}
	return endedWith(syscall.WaitStatus(code))
}

// killer finds the signal of a thread whose exit code is hidden: a fatal one stays
// pending, unless it dumps core. The flag alone proves nothing, because a clean
// exit ends the other threads with a SIGKILL of their own.
func killer(flags uint64, status []byte) syscall.Signal {
	pending := (number(status, "ShdPnd", 16) | number(status, "SigPnd", 16)&^bit(unix.SIGKILL)) & fatalSignals(status)
	switch {
	case flags&flagSignaled != 0 && pending != 0:
		return syscall.Signal(bits.TrailingZeros64(pending) + 1)
	case flags&flagDumped != 0:
		return unix.SIGABRT
	}
	return 0
}

// asOwner looks with a process's own user and group, which root may do without CAP_SYS_PTRACE.
func asOwner(status []byte, look func()) {
	users, groups := numbers[uint32](value(status, "Uid")), numbers[uint32](value(status, "Gid"))
	if len(users) == 0 || len(groups) == 0 {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Neither call reports a refusal, after which the look merely fails.
	group, _ := unix.SetfsgidRetGid(int(groups[0]))
	user, _ := unix.SetfsuidRetUid(int(users[0]))
	defer func() { _, _ = unix.Setfsuid(user), unix.Setfsgid(group) }()
	look()
}

// hasMemory tells, without /proc, whether a process is still running: an ending one gives
// up its memory before it closes its files. process_mrelease (Linux 5.15) refuses a
// running process, and only hastens what a dying one is doing.
func (id ID) hasMemory() Answer {
	pidfd, err := unix.PidfdOpen(int(id), 0)
	if err != nil {
		return CannotSee
	}
	defer func() { _ = unix.Close(pidfd) }()
	switch _, _, err := unix.Syscall(unix.SYS_PROCESS_MRELEASE, uintptr(pidfd), 0, 0); err {
	case unix.EINVAL:
		return Yes
	case 0, unix.ESRCH:
		return No
	}
	return CannotSee
}
