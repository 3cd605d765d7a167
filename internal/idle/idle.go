// Package idle notices when the process has had no work for a while, so that a daemon can give its memory back.
package idle

import (
	"context"
	"sync/atomic"
	"time"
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
