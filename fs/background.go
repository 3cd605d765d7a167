package fs

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"
)

// lastWait is how long into a shutdown a finished file may wait for another process.
const lastWait = 5 * time.Second

// overstayed ends such waits.
func (f *fileSystem) overstayed() error {
	if since := f.stopped.Load(); since != nil && time.Since(*since) > lastWait {
		return errUnmounted
	}
	return nil
}

// shutDown ends all requests, commits the files whose writers have finished, rejects
// those still open, and closes everything else. disconnected closes when the kernel
// has let go of the mount, which it may do without sending the last RELEASEs.
func (f *fileSystem) shutDown(disconnected <-chan struct{}) {
	f.stopped.Store(new(time.Now()))
	f.stop()
	f.serving.Lock() // for the requests that are running, which may yet prepare a file
	closing := f.dropsWhere(func(d *drop) bool { return d.watch.IsClosing() })
	f.serving.Unlock()
	connected, disconnect := context.WithCancel(context.Background())
	go func() {
		<-disconnected
		disconnect()
	}()
	_ = await(connected, closing)

	f.serving.Lock()
	f.closed = true
	for _, d := range f.dropsWhere(func(*drop) bool { return true }) {
		if isClosed(disconnected) && d.watch.SeemsFinished() {
			d.letGo(math.MaxInt, nil)
		} else {
			d.letGo(math.MaxInt, errUnmounted)
		}
	}
	f.mu.Lock()
	handles := slices.Collect(maps.Values(f.handles))
	clear(f.handles)
	f.mu.Unlock()
	for _, h := range handles {
		h.release()
	}
	f.mu.Lock()
	for _, n := range f.nodes {
		f.pins.unpin(n)
	}
	f.mu.Unlock()
	f.repeats.expire(time.Now().Add(repeatFor))
	f.serving.Unlock()
	f.background.Wait()
}

// sweepEvery is how often unused pins, names and nodes are let go, while there are any.
const sweepEvery = 500 * time.Millisecond

// sweepSoon says that something may have been left to expire.
func (f *fileSystem) sweepSoon() {
	select {
	case f.unswept <- struct{}{}:
	default:
	}
}

func (f *fileSystem) sweepUntilStopped() {
	for {
		select {
		case <-f.alive.Done():
			return
		case <-f.unswept:
		}
		select {
		case <-f.alive.Done():
			return
		case now := <-time.After(sweepEvery):
			f.sweep(now)
		}
	}
}

func (f *fileSystem) sweep(now time.Time) {
	f.pins.unpinIdle(now)
	repeating := f.repeats.expire(now)
	listing := f.listers.expire(now)
	f.ghosts.expire(now)
	f.pruneNodes()
	closing := f.dropsWhere(func(d *drop) bool { return d.handles > 0 && d.watch.IsClosing() })
	for _, d := range closing {
		if d.watch.Overdue() {
			f.background.Go(d.withdrawIfOverdue)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if repeating || listing || len(closing)+len(f.pins.idle)+len(f.ghosts.lingering) > 0 {
		f.sweepSoon()
	}
}
