package proc

import (
	"bytes"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// unwindingWork is more processor time than a program needs to report an
// interruption and start to shut down.
const unwindingWork = 150 * time.Millisecond

// Program is the name that the process had when the Watch began.
func (w *Watch) Program() string {
	if w == nil {
		return ""
	}
	return w.program
}

// MayBeEnding returns a test of whether the process may have been on its way
// out ever since this call. It may if it has given up its handler of SIGINT, as
// Python does before it frees its modules, or if a busy machine has hardly let it run.
func (w *Watch) MayBeEnding() func() bool {
	if w == nil {
		return func() bool { return false }
	}
	before := w.id.processorTime()
	return func() bool {
		status := w.id.read("status")
		wantsToRun := bytes.Contains(status, []byte("\nState:\tR")) || bytes.Contains(status, []byte("\nState:\tD"))
		return w.caughtInterrupt && !catchesInterrupt(status) || wantsToRun && w.id.processorTime()-before < unwindingWork
	}
}

func catchesInterrupt(status []byte) bool {
	return number(status, "SigCgt", 16)&(1<<(unix.SIGINT-1)) != 0
}

func (id ID) processorTime() time.Duration {
	running, _, _ := bytes.Cut(id.read("schedstat"), []byte(" "))
	nanoseconds, _ := strconv.ParseInt(string(running), 10, 64)
	return time.Duration(nanoseconds)
}
