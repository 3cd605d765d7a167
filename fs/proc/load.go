package proc

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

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
