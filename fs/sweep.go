package fs

import "time"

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
	f.unpinIdle(now)
	repeating := f.repeats.expire(now)
	f.expireGhosts(now)
	f.pruneNodes()
	closing := f.dropsWhere(func(d *drop) bool { return d.handles > 0 && d.watch.IsClosing() })
	for _, d := range closing {
		if d.watch.Overdue() {
			f.background.Go(d.withdrawIfOverdue)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if repeating || len(closing)+len(f.idle)+len(f.lingering) > 0 {
		f.sweepSoon()
	}
}
