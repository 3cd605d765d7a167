package proc

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// glimpseEvery is short enough to catch most programs while they free their memory.
const glimpseEvery = 100 * time.Microsecond

// pidfdKeepsStatus reports whether a pidfd tells how its process ended, as it does from Linux 6.15.
func pidfdKeepsStatus() bool {
	var name unix.Utsname
	var major, minor int
	if unix.Uname(&name) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	}
	return major > 6 || major == 6 && minor >= 15
}

// pidfdWatch follows one process, even once its id belongs to another. /proc has
// the status until the parent has waited, and on a new kernel the pidfd afterwards.
// On an old one, all that can be done is to look often.
type pidfdWatch struct {
	process     ID
	pidfd       *os.File
	conn        syscall.RawConn
	keepsStatus bool
}

// watchPidfd returns nil if the process cannot be followed.
func watchPidfd(process ID, keepsStatus bool) Watch {
	fd, err := unix.PidfdOpen(int(process), unix.PIDFD_NONBLOCK)
	if err != nil {
		return nil
	}
	w := &pidfdWatch{process: process, pidfd: os.NewFile(uintptr(fd), "pidfd"), keepsStatus: keepsStatus}
	w.conn, _ = w.pidfd.SyscallConn() // fails only for a nil file
	return w
}

func (w *pidfdWatch) Wait(ctx context.Context, patience time.Duration) (state State) {
	deadline := time.Now().Add(patience)
	if w.keepsStatus && patience > 0 {
		_ = w.pidfd.SetReadDeadline(deadline)
		stop := context.AfterFunc(ctx, func() { _ = w.pidfd.SetReadDeadline(time.Now()) })
		_ = w.conn.Read(func(fd uintptr) bool { return hasExited(fd, 0) }) // the only error is the deadline
		stop()
	}
	for final := false; !final; final = final || ctx.Err() != nil || !time.Now().Before(deadline) {
		_ = w.conn.Control(func(fd uintptr) {
			if state, final = w.look(fd); !final && patience > 0 {
				w.pause(fd, state)
			}
		})
	}
	return state
}

// look returns the state, and whether waiting could tell more.
func (w *pidfdWatch) look(pidfd uintptr) (state State, final bool) {
	if w.keepsStatus && !hasExited(pidfd, 0) {
		return State{Phase: Running}, true
	}
	state = w.process.State()
	if unix.PidfdSendSignal(int(pidfd), 0, nil, 0) != unix.ESRCH { // so the id was still this process's
		return state, state.Phase == Ended || state.Phase == Ending && !w.keepsStatus
	}
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if w.keepsStatus && unix.IoctlPidfdInfo(int(pidfd), &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
		return endedWith(syscall.WaitStatus(info.Exit_code)), true
	}
	if state.Phase != Ended {
		state.Phase = Ending
	}
	return state, true
}

func (w *pidfdWatch) pause(pidfd uintptr, state State) {
	if state.Phase == Running {
		hasExited(pidfd, glimpseEvery)
	} else {
		time.Sleep(time.Millisecond)
	}
}

func hasExited(pidfd uintptr, patience time.Duration) bool {
	timeout := unix.NsecToTimespec(int64(patience))
	for {
		if n, err := unix.Ppoll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, &timeout, nil); err != unix.EINTR {
			return n > 0
		}
	}
}

func (w *pidfdWatch) Close() { _ = w.pidfd.Close() }
