package segment

import (
	"maps"
	"slices"
)

// Position marks which loads of a table a follower has passed.
type Position struct {
	logged uint64
	// ahead has the passed loads whose commits the log has yet to number.
	ahead map[uint64]bool
}

// Position returns the point after every load of the snapshot.
func (t *Table) Position(s *Snapshot) (Position, error) {
	_, at, err := t.LoadsAfter(Position{logged: s.loggedVersion()}, s)
	return at, err
}

// LoadsAfter lists, in commit order, the loads that added rows between a position
// and a later snapshot, whether or not they are still live. It also returns the snapshot's position.
func (t *Table) LoadsAfter(from Position, s *Snapshot) (loads []uint64, to Position, err error) {
	to = Position{logged: max(from.logged, s.loggedVersion()), ahead: map[uint64]bool{}}
	maps.Copy(to.ahead, from.ahead)
	err = t.walk(s.state, nil, func(e *entry) bool {
		if e.Version <= from.logged {
			return false
		}
		for _, load := range slices.Backward(e.loads) {
			if load.Status != Loaded || load.Rows == 0 {
				continue
			}
			if !from.ahead[load.ID] {
				loads = append(loads, load.ID)
			}
			if e.Version > to.logged {
				to.ahead[load.ID] = true
			} else {
				delete(to.ahead, load.ID)
			}
		}
		return true
	})
	slices.Reverse(loads)
	return loads, to, err
}

// nextDecision returns a channel that this process closes when it next commits or aborts.
func (t *Table) nextDecision() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.changed
}
