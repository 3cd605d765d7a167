package segment

import "fmt"

// Lineage names a snapshot's place in the table's history. A store and one restored from
// its backup give the same numbers to different versions, so it has the commit's time too.
func (t *Table) Lineage(s *Snapshot) (string, error) { return t.lineageAt(s.state, s.loggedVersion()) }

// Descends reports whether a snapshot's history passes through the place that Lineage named.
func (t *Table) Descends(s *Snapshot, lineage string) (bool, error) {
	var version uint64
	if _, err := fmt.Sscanf(lineage, "%d@", &version); err != nil || version > s.Version() {
		return false, nil
	}
	ours, err := t.lineageAt(s.state, version)
	return ours == lineage, err
}

func (t *Table) lineageAt(st *state, version uint64) (lineage string, err error) {
	if version == 0 { // every history starts here
		return "0@", nil
	}
	err = t.walkVersions(st, version-1, func(e *entry) {
		if e.Version == version {
			lineage = fmt.Sprintf("%d@%d", version, e.Time.UnixNano())
		}
	})
	return lineage, err
}
