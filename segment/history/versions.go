package history

import (
	"fmt"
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

// Shown covers the versions from one up to the latest.
func Shown(table Source, since uint64) (*manifest.Shown, error) {
	h, err := table.History()
	if err != nil {
		return nil, err
	}
	return h.Shown(since)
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
