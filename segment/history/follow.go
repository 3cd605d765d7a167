package history

import (
	"maps"
	"slices"

	"example.com/tablefs/segment/manifest"
)

// Position marks which loads of a table a follower has passed.
type Position struct {
	logged uint64
	// ahead has the passed loads whose commits the log has yet to number.
	ahead map[uint64]bool
}

// PositionOf returns the point after every load of the snapshot.
func PositionOf(h manifest.History) (Position, error) {
	_, at, err := LoadsAfter(Position{logged: h.State.LoggedVersion()}, h)
	return at, err
}

// LoadsAfter lists, in commit order, the loads that added rows between a position
// and a later snapshot, whether or not they are still live. It also returns the snapshot's position.
func LoadsAfter(from Position, h manifest.History) (loads []uint64, to Position, err error) {
	to = Position{logged: max(from.logged, h.State.LoggedVersion()), ahead: map[uint64]bool{}}
	maps.Copy(to.ahead, from.ahead)
	err = h.Walk(nil, func(e *manifest.Entry) bool {
		if e.Version <= from.logged {
			return false
		}
		for _, load := range slices.Backward(e.Loads) {
			if load.Status != manifest.Loaded || load.Rows == 0 {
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
