package segment

import (
	"sync/atomic"

	"example.com/tablefs/segment/journal"
)

// point numbers the states of a table's log in order, the same in every process.
func (st *state) point() int64 { return int64(st.generation)<<32 | int64(st.records) }

// hold keeps clean-up, in any process, from the files of the state at a point and of all later ones.
type hold struct {
	log      *journal.Journal
	point    int64
	released atomic.Bool
}

// readHeld is read for a caller that will open the state's files. It holds a point
// that it knows before it reads the log. Clean-up looks for holds after it has read
// the log, so it either sees this one or deletes only what the result lacks.
func (t *Table) readHeld() (*state, *hold, error) {
	first, err := t.holdKnown()
	if err != nil {
		return nil, nil, err
	}
	st, err := t.read()
	if err == nil && st.point() == first.point {
		return st, first, nil
	}
	defer first.release()
	if err != nil {
		return nil, nil, err
	}
	exact, err := newHold(first.log, st.point())
	return st, exact, err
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
