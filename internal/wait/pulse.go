package wait

import (
	"maps"
	"time"

	"example.com/tablefs/internal/disk"
)

const beatInterval = 250 * time.Millisecond

// Holding shows a pulse for a resource, through an open file of its path, until Released.
// A hold that is over before the next beat costs no system call.
func (w *Waiter) Holding(r Resource, file disk.File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.watches, r)
	w.pulses[r] = file
	if !w.beating {
		w.beating = true
		time.AfterFunc(beatInterval, func() { w.beat(nil) })
	}
}

// Released ends the pulse of a resource. Call it before letting go of that.
func (w *Waiter) Released(r Resource) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pulses, r)
}

// Close ends every pulse.
func (w *Waiter) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.pulses)
}

// beat replaces the heartbeats of the last beat. With nothing held it stops, so an idle process sleeps.
func (w *Waiter) beat(last []Heartbeat) {
	for i := range last {
		last[i].Erase()
	}
	w.mu.Lock()
	held := maps.Clone(w.pulses)
	w.beating = len(held) > 0
	w.mu.Unlock()
	var heartbeats []Heartbeat
	for r, file := range held {
		var heartbeat Heartbeat
		heartbeat.Renew(file, r.Slot)
		heartbeats = append(heartbeats, heartbeat)
	}
	if len(held) > 0 {
		time.AfterFunc(beatInterval, func() { w.beat(heartbeats) })
	}
}
