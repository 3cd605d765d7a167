// Package idle notices when the process has had no work for a while, so that a daemon can give its memory back.
package idle

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Work sets a flag and reads no clock, so a rest is counted in looks at that flag. It begins
// 25 to 30 seconds after the last work, which outlasts the pauses of a person at a prompt.
const (
	lookEvery  = 5 * time.Second
	quietLooks = 5
)

const (
	resting int32 = iota
	quiet         // no work since the last look
	busy
)

type watcher struct {
	state atomic.Int32
	woken chan struct{}
}

func newWatcher() *watcher { return &watcher{woken: make(chan struct{}, 1)} }

var process = newWatcher()

// Postpone notes work that profits from caches and pools, and so puts off the next rest.
func Postpone() { process.postpone() }

// Stir notes something that may leave garbage. A rest follows, but is not put off:
// a monitor that polls the daemon must not keep its memory in use.
func Stir() { process.stir() }

// Watch calls rest each time work has ceased, until ctx ends. From then to the next work it has no timer.
func Watch(ctx context.Context, rest func()) { process.watch(ctx, time.After, rest) }

func (w *watcher) postpone() {
	if w.state.Load() != busy && w.state.Swap(busy) == resting {
		w.wake()
	}
}

func (w *watcher) stir() {
	if w.state.Load() == resting && w.state.CompareAndSwap(resting, busy) {
		w.wake()
	}
}

func (w *watcher) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (w *watcher) watch(ctx context.Context, after func(time.Duration) <-chan time.Time, rest func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.woken:
		}
		for looks := 0; looks < quietLooks || !w.state.CompareAndSwap(quiet, resting); {
			select {
			case <-ctx.Done():
				return
			case <-after(lookEvery):
			}
			if looks++; w.state.Swap(quiet) == busy {
				looks = 0
			}
		}
		rest()
	}
}

// ReleaseProgram unmaps the resident pages of code and constants, which the kernel maps again on use.
// A mapping with pages that were changed in place, as by relocation, is left alone.
func ReleaseProgram() error {
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return err
	}
	var start, end uintptr
	var readOnlyFile bool
	for line := range strings.Lines(string(mappings)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			readOnlyFile = err == nil && strings.HasPrefix(fields[1], "r-") && len(fields) > 5 && fields[5][0] == '/'
		case readOnlyFile && fields[0] == "Anonymous:" && fields[1] == "0":
			if _, _, errno := unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED); errno != 0 {
				return os.NewSyscallError("madvise", errno)
			}
		}
	}
	return nil
}
