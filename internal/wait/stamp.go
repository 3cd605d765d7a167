package wait

import (
	"time"

	"example.com/tablefs/internal/disk"
)

// The number that a stamp claims:
//
//	63  61  60     36             0
//	0 1 1 | 0 | slot | time of day |
const (
	// FirstStamp is the least such number. Other claims stay below it.
	FirstStamp = 3 << 61
	slotBits   = 24
	timeBits   = 36
	timeUnit   = 125 * time.Millisecond
)

// Slot tells apart the stamps on one file. Only its low 24 bits count.
type Slot uint32

func (s Slot) at(t time.Time) int64 {
	return FirstStamp | int64(s%(1<<slotBits))<<timeBits | t.UnixNano()/int64(timeUnit)&(1<<timeBits-1)
}

// Stamp is a claim that tells other processes when it was made. So it goes stale
// by itself, even if its maker is stopped. The zero Stamp is none.
type Stamp struct {
	file   disk.File
	number int64
}

// Renew sets the stamp to the present. If the kernel has no room for that, others only give up sooner.
func (s *Stamp) Renew(file disk.File, slot Slot) {
	if next := (Stamp{file, slot.at(time.Now())}); next.number != s.number && file.Claim(next.number) == nil {
		s.Erase()
		*s = next
	}
}

// Erase takes the stamp back.
func (s *Stamp) Erase() {
	if s.file != nil {
		s.file.Unclaim(s.number)
	}
	*s = Stamp{}
}

// Stamped reports whether another open File has a stamp in the slot that is at most so old.
func Stamped(file disk.File, slot Slot, age time.Duration) (bool, error) {
	now := time.Now()
	return file.ClaimedIn(slot.at(now.Add(-age)), slot.at(now.Add(time.Second)))
}
