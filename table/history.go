package table

import (
	"context"
	"fmt"

	"example.com/tablefs/segment"
)

// The statuses of files that have no record in the log yet.
const (
	Waiting segment.Status = "waiting"
	Loading segment.Status = "loading"
)

// Loads describes every drop: those that ended, in order, then those that wait
// and those that this process is receiving. The last two kinds have no ID.
func (t *Table) Loads(ctx context.Context) ([]segment.Load, error) {
	if err := t.stored.Settle(ctx); err != nil {
		return nil, err
	}
	ended, err := t.stored.Loads()
	if err != nil {
		return nil, err
	}
	changes, err := t.stored.Changes(0)
	if err != nil {
		return nil, err
	}
	loads := markUndone(ended, changes)
	waiting, err := t.stored.Kept(segment.AreaWaiting)
	if err != nil {
		return nil, err
	}
	for _, kept := range waiting {
		loads = append(loads, segment.Load{File: kept.Name, Status: Waiting, Bytes: kept.Size, Started: kept.Time, UID: kept.UID})
	}
	for _, load := range t.store.intake.Arriving(t.stored) {
		load.Status = Loading
		loads = append(loads, load)
	}
	return loads, nil
}

// markUndone shows a load that is no longer in the table as undone, and says what took it out.
func markUndone(loads []segment.Load, changes []segment.Change) []segment.Load {
	notes := map[uint64]string{}
	for _, change := range changes {
		for _, id := range change.Revived.ToArray() {
			delete(notes, id)
		}
		for _, id := range change.Removed.ToArray() {
			notes[id] = removalNote(change, id)
		}
	}
	for i, load := range loads {
		if note, removed := notes[load.ID]; removed {
			loads[i].Status, loads[i].Note = segment.Undone, note
		}
	}
	return loads
}

func removalNote(change segment.Change, removed uint64) string {
	if len(change.Loads) == 0 {
		return fmt.Sprintf("undone in version %d", change.Version)
	}
	later := change.Loads[len(change.Loads)-1]
	for _, load := range change.Loads {
		if load.Replaces == removed {
			later = load
		}
	}
	return fmt.Sprintf("replaced by load %d", later.ID)
}
