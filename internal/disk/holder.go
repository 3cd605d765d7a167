package disk

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// TheLock stands for a file's lock where the number of a claim is expected.
const TheLock = -1

// Process is a process as this one's pid namespace knows it.
type Process struct {
	PID     int
	Program string
}

func (p Process) String() string { return fmt.Sprintf("process %d (%s)", p.PID, p.Program) }

// Holder searches the open files of the processes that this one may examine. /proc/locks
// would not do: it has no pid for a claim, and on Btrfs not the device that stat gives.
func (OS) Holder(path string, claim int64) (Process, bool) {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return Process{}, false // this /proc has the pids of another namespace
	}
	wanted, err := os.Stat(path)
	if err != nil {
		return Process{}, false
	}
	processes, _ := OS{}.List("/proc")
	for _, name := range processes {
		if pid, err := strconv.Atoi(name); err == nil && holds(filepath.Join("/proc", name), wanted, claim) {
			program, err := os.ReadFile(filepath.Join("/proc", name, "comm"))
			return Process{pid, strings.TrimSpace(string(program))}, err == nil
		}
	}
	return Process{}, false
}

// holds leaves stat to the last, since that may hang on the files of other programs.
func holds(process string, wanted os.FileInfo, claim int64) bool {
	descriptors, _ := OS{}.List(filepath.Join(process, "fd"))
	for _, fd := range descriptors {
		info, _ := os.ReadFile(filepath.Join(process, "fdinfo", fd))
		if !listsLock(string(info), wanted.Sys().(*syscall.Stat_t).Ino, claim) {
			continue
		}
		if open, err := os.Stat(filepath.Join(process, "fd", fd)); err == nil && os.SameFile(open, wanted) {
			return true
		}
	}
	return false
}

// listsLock reads lines such as "lock:	1: OFDLCK ADVISORY  READ -1 fe:00:1234 7 9".
func listsLock(fdinfo string, inode uint64, claim int64) bool {
	for line := range strings.Lines(fdinfo) {
		fields := strings.Fields(line)
		if len(fields) != 9 || fields[0] != "lock:" || !strings.HasSuffix(fields[6], fmt.Sprint(":", inode)) {
			continue
		}
		first, _ := strconv.ParseInt(fields[7], 10, 64)
		last, err := strconv.ParseInt(fields[8], 10, 64)
		if err != nil { // EOF
			last = math.MaxInt64
		}
		if fields[2] == "FLOCK" && claim == TheLock || fields[2] == "OFDLCK" && first <= claim && claim <= last {
			return true
		}
	}
	return false
}
