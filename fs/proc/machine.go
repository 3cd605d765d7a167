package proc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Watch follows a process to its end.
type Watch interface {
	// Wait returns the state once the process has ended, patience has run out or ctx is done.
	Wait(ctx context.Context, patience time.Duration) State
	Close()
}

// Machine is the processes of this machine, with the best source of exits that it offers.
type Machine struct {
	connector   *connector // nil if it is not to be had, or not needed
	keepsStatus bool
	slowness    int
}

// Open finds a source of exits. The connector wakes the daemon at each exit on the machine, so
// it is taken only if the kernel is old, or if other users' processes will have to be followed.
func Open(otherUsers bool) *Machine {
	m := &Machine{keepsStatus: pidfdKeepsStatus(), slowness: slowness()}
	if otherUsers || !m.keepsStatus {
		m.connector = subscribe()
	}
	return m
}

// Close ends the watching.
func (m *Machine) Close() {
	if m.connector != nil {
		m.connector.close()
	}
}

// SeesExits reports whether a Watch is sure to learn how its process ended.
func (m *Machine) SeesExits() bool { return m.connector != nil || m.keepsStatus }

// Slowness is how many times slower than an ordinary one this machine is, and at least 1.
func (m *Machine) Slowness() int { return max(1, m.slowness) }

// Watch starts to follow a thread that has not ended. It returns nil if it cannot.
func (m *Machine) Watch(thread ID) Watch {
	switch {
	case thread == 0:
		return nil
	case m.connector != nil:
		return m.connector.watch(thread)
	}
	return watchPidfd(thread.Process(), m.keepsStatus)
}

// These let a test stand in for the machine.

func (*Machine) State(thread ID) State                   { return thread.State() }
func (*Machine) Status(process ID) Status                { return process.Status() }
func (*Machine) Worked(process ID) time.Duration         { return process.Worked() }
func (*Machine) Alive(process ID) bool                   { return process.Alive() }
func (*Machine) Parent(process ID) ID                    { return process.Parent() }
func (*Machine) Saturated() bool                         { return saturated() }
func (*Machine) Newest() ID                              { return Newest() }
func (*Machine) Writes(process ID, file File) Answer     { return process.Writes(file) }
func (*Machine) Heir(process ID, file File) ID           { return process.Heir(file) }
func (*Machine) Holder(file File) ID                     { return Holder(file) }
func (*Machine) ReadsFileOf(process ID, size int64) bool { return process.ReadsFileOf(size) }

// ordinaryStart is more processor time than this program takes to start on an ordinary machine.
const ordinaryStart = 25 * time.Millisecond

// slowness goes by the work that this process has done so far, so it is called at the start.
func slowness() int {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &spent) // fails only for a wrong clock
	return int(time.Duration(spent.Nano()) / ordinaryStart)
}

// saturated reports whether some thread on the machine is waiting for a core.
func saturated() bool {
	load, _ := os.ReadFile("/proc/loadavg") // without it, none is known to
	var average float64
	var runnable int
	_, _ = fmt.Sscanf(string(load), "%f %f %f %d/", &average, &average, &average, &runnable)
	return runnable > runtime.NumCPU()
}

var lastID = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/sys/kernel/ns_last_pid") })

// Newest returns the thread that was started last, or 0 if that is not known.
func Newest() ID {
	file, err := lastID()
	if err != nil {
		return 0
	}
	var text [16]byte
	n, _ := file.ReadAt(text[:], 0) // always short
	id, _ := strconv.ParseUint(string(bytes.TrimSpace(text[:n])), 10, 32)
	return ID(id)
}
