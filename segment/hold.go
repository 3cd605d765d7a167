package segment

import (
	"sync/atomic"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

// point numbers the states of a table's log in order, the same in every process.
func (st *state) point() int64 { return startOf(st.generation) + int64(st.records) }

func startOf(generation uint64) int64 { return int64(generation) << 32 }

// everyPoint is held by a reader that does not know its point yet.
const everyPoint = 0

// allPoints leaves out the stamps, which are claimed on the same file.
var allPoints = span{everyPoint, wait.FirstStamp}

// hold keeps clean-up, in any process, from the files of the state at a point.
type hold struct {
	log      *journal.Journal
	point    int64
	released atomic.Bool
}

// readHeld is read for a caller that will open the state's files. What it returns was
// read under a hold that covers it. Clean-up looks for holds after it has read the
// log, so it either sees that one or deletes only what the result lacks.
func (t *Table) readHeld() (*state, *hold, error) {
	known, err := t.holdKnown()
	if err != nil {
		return nil, nil, err
	}
	st, err := t.read()
	if err == nil && st.point() == known.point {
		return st, known, nil
	}
	if known.release(); err != nil {
		return nil, nil, err
	}
	every, err := newHold(known.log, everyPoint)
	if err != nil {
		return nil, nil, err
	}
	defer every.release()
	if st, err = t.read(); err != nil {
		return nil, nil, err
	}
	exact, err := newHold(known.log, st.point())
	return st, exact, err
}

// span is the points whose states may name a file: from the first, and before the second.
type span struct{ from, to int64 }

// isHeld looks in the order in which a reader hands over from one hold to the other.
func (t *Table) isHeld(s span) (bool, error) {
	if held, err := t.log.HeldIn(everyPoint, everyPoint+1); held || err != nil {
		return held, err
	}
	return t.log.HeldIn(s.from, s.to)
}

// holdKnown holds the last point that this process has read.
func (t *Table) holdKnown() (*hold, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.state == nil || t.closed {
		if err := t.catchUp(); err != nil {
			return nil, err
		}
	}
	return newHold(t.log, t.state.point())
}

func newHold(log *journal.Journal, point int64) (*hold, error) {
	if err := log.Hold(point); err != nil {
		return nil, err
	}
	return &hold{log: log, point: point}, nil
}

// release may be called again, and on nil.
func (h *hold) release() {
	if h != nil && !h.released.Swap(true) {
		h.log.Release(h.point)
	}
}

// Is reports whether two snapshots are handles on one state of one table.
func (s *Snapshot) Is(other *Snapshot) bool { return s.state == other.state }

// heldBy returns a handle on a shared snapshot, so that no user can close it for another.
func (s *Snapshot) heldBy(h *hold) *Snapshot {
	handle := *s
	handle.hold = h
	return &handle
}
