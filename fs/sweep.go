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
	f.mu.Lock()
	defer f.mu.Unlock()
	if repeating || len(f.idle)+len(f.lingering) > 0 {
		f.sweepSoon()
	}
}
