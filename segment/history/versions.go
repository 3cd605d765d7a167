package history

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment/manifest"
)

// VersionAt returns the version that was the latest at some time, whether or not it is retained.
func VersionAt(table Source, at time.Time) (uint64, error) {
	h, err := table.History()
	if err != nil {
		return 0, err
	}
	return h.VersionAt(at)
}

// OldestRetained is the first version that the table's retention still covers.
func OldestRetained(table Source, now time.Time) (uint64, error) {
	h, err := table.History()
	if err != nil {
		return 0, err
	}
	return h.OldestRetained(now)
}

// VersionedSchema is a schema and the first version that had it, or 0 if that is before those asked for.
type VersionedSchema struct {
	Schema types.Schema
	Since  uint64
}

// SchemasSince lists the schemas of the versions from a history's last back to oldest.
func SchemasSince(h manifest.History, oldest uint64) ([]VersionedSchema, error) {
	schemas := []VersionedSchema{{Schema: h.State.Definition.Schema}}
	err := h.Walk(nil, func(e *manifest.Entry) bool {
		if e.Version > oldest && e.Definition != nil {
			schemas[len(schemas)-1].Since = e.Version
			schemas = append(schemas, VersionedSchema{Schema: e.Definition.Schema})
		}
		return e.Version > oldest
	})
	return schemas, err
}

// Lineage names a snapshot's place in the table's history. A store and one restored from
// its backup give the same numbers to different versions, so it has the commit's time too.
func Lineage(h manifest.History) (string, error) { return lineageAt(h, h.State.LoggedVersion()) }

// Descends reports whether a snapshot's history passes through the place that Lineage named.
func Descends(h manifest.History, lineage string) (bool, error) {
	var version uint64
	if _, err := fmt.Sscanf(lineage, "%d@", &version); err != nil || version > h.State.Version {
		return false, nil
	}
	ours, err := lineageAt(h, version)
	return ours == lineage, err
}

func lineageAt(h manifest.History, version uint64) (lineage string, err error) {
	if version == 0 { // every history starts here
		return "0@", nil
	}
	err = h.WalkVersions(version-1, func(e *manifest.Entry) {
		if e.Version == version {
			lineage = fmt.Sprintf("%d@%d", version, e.Time.UnixNano())
		}
	})
	return lineage, err
}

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
