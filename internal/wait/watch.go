package wait

import (
	"maps"
	"sync"
	"time"

	"example.com/tablefs/internal/disk"
)

const (
	// patience is how long a holder may show no heartbeat before it is taken for stopped.
	patience = 5 * time.Second
	// secondChance stands in for patience when a stopped holder has not been watched for a while.
	secondChance = time.Second

	freshHeartbeat = 3 * beatInterval
	lookInterval   = 100 * time.Millisecond
	unwatched      = 5 * lookInterval
	forgetAfter    = time.Minute
)

// watch is what the waiters for a resource have seen of its holder. They share it,
// so that a queue behind a stopped process fails together, and not one patience apart.
type watch struct {
	looked, silentSince time.Time

	naming sync.Mutex
	holder string
	named  time.Time
}

func (w *Waiter) seemsStopped(r Resource, waited time.Duration) bool {
	now := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	v := w.watches[r]
	if v == nil || now.Sub(v.looked) > forgetAfter {
		if waited >= lookInterval { // most waits are over sooner
			maps.DeleteFunc(w.watches, func(_ Resource, old *watch) bool { return now.Sub(old.looked) > forgetAfter })
			w.watches[r] = &watch{looked: now, silentSince: now}
		}
		return false
	}
	if earliest := now.Add(secondChance - patience); now.Sub(v.looked) > unwatched && v.silentSince.Before(earliest) {
		v.silentSince = earliest
	}
	if now.Sub(v.looked) >= lookInterval {
		v.looked = now
		w.mu.Unlock()
		alive := w.hasPulse(r)
		if w.mu.Lock(); alive {
			v.silentSince = now
		}
	}
	return v.looked.Sub(v.silentSince) >= patience
}

// hasPulse opens the file anew, to see this process's heartbeats too. Being unable to look is no evidence of a stop.
func (w *Waiter) hasPulse(r Resource) bool {
	file, err := w.fsys.Open(r.Path, disk.Read)
	if err != nil {
		return true
	}
	defer disk.Release(file)
	fresh, err := HasHeartbeat(file, r.Slot, freshHeartbeat)
	return fresh || err != nil
}

func (w *Waiter) forget(r Resource) {
	if r.Path == "" {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.watches, r)
}

// holder describes who has a resource. Waiters that fail together share one search.
func (w *Waiter) holder(r Resource) string {
	w.mu.Lock()
	v := w.watches[r]
	w.mu.Unlock()
	if v == nil {
		v = new(watch)
	}
	v.naming.Lock()
	defer v.naming.Unlock()
	if time.Since(v.named) > unwatched {
		v.holder = "another process"
		if process, found := w.fsys.Holder(r.Path, r.Claim); found {
			v.holder = process.String()
		}
		v.named = time.Now()
	}
	return v.holder
}
