package wait

import (
	"maps"
	"time"

	"example.com/tablefs/internal/disk"
)

// The number that a heartbeat claims:
//
//	63  61  60     36             0
//	0 1 1 | 0 | slot | time of day |
const (
	// FirstHeartbeat is the least such number. Other claims stay below it.
	FirstHeartbeat = 3 << 61
	slotBits       = 24
	timeBits       = 36
	timeUnit       = 125 * time.Millisecond
)

// Slot tells apart the heartbeats on one file. Only its low 24 bits count.
type Slot uint32

func (s Slot) at(t time.Time) int64 {
	return FirstHeartbeat | int64(s%(1<<slotBits))<<timeBits | t.UnixNano()/int64(timeUnit)&(1<<timeBits-1)
}

// Heartbeat is a claim that tells other processes when it was made. So it goes stale
// by itself, even if its maker is stopped. The zero Heartbeat is none.
type Heartbeat struct {
	file   disk.File
	number int64
}

// Renew sets the heartbeat to the present. If the kernel has no room for that, others only give up sooner.
func (s *Heartbeat) Renew(file disk.File, slot Slot) {
	if next := (Heartbeat{file, slot.at(time.Now())}); next.number != s.number && file.Claim(next.number) == nil {
		s.Erase()
		*s = next
	}
}

// Erase takes the heartbeat back.
func (s *Heartbeat) Erase() {
	if s.file != nil {
		s.file.Unclaim(s.number)
	}
	*s = Heartbeat{}
}

// HasHeartbeat reports whether another open File has a heartbeat in the slot that is at most so old.
func HasHeartbeat(file disk.File, slot Slot, age time.Duration) (bool, error) {
	now := time.Now()
	return file.ClaimedIn(slot.at(now.Add(-age)), slot.at(now.Add(time.Second)))
}

const beatInterval = 250 * time.Millisecond

// Holding shows a heartbeat for a resource, through an open file of its path, until Released.
// A resource that is released before the next beat costs no system call.
func (w *Waiter) Holding(r Resource, file disk.File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.watches, r)
	w.heartbeats[r] = file
	if !w.beating {
		w.beating = true
		time.AfterFunc(beatInterval, func() { w.beat(nil) })
	}
}

// Released ends the heartbeat of a resource. Call it before letting go of that.
func (w *Waiter) Released(r Resource) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.heartbeats, r)
}

// Close ends every heartbeat.
func (w *Waiter) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.heartbeats)
}

// beat replaces the heartbeats of the last beat. With nothing held it stops, so an idle process sleeps.
func (w *Waiter) beat(last []Heartbeat) {
	for i := range last {
		last[i].Erase()
	}
	w.mu.Lock()
	held := maps.Clone(w.heartbeats)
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
