package table

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/segment"
	"example.com/tablefs/table/drop"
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
	loads := markReplaced(ended)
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

// markReplaced shows a replaced load as undone, so that the rows of the loaded
// ones add up to the table's.
func markReplaced(ended []segment.Load) []segment.Load {
	replacedBy := map[uint64]uint64{}
	for _, load := range ended {
		if id, _ := drop.Replaced(load); id != 0 {
			replacedBy[id] = load.ID
		}
	}
	var overwrite segment.Load // the last one
	for _, load := range slices.Backward(ended) {
		if load.Status == segment.Loaded && load.Version < overwrite.Version && replacedBy[load.ID] == 0 {
			replacedBy[load.ID] = overwrite.ID
		}
		if overwrite.ID == 0 && drop.Overwrote(load) {
			overwrite = load
		}
	}
	loads := make([]segment.Load, len(ended))
	for i, load := range ended {
		if later, replaced := replacedBy[load.ID]; replaced {
			load.Status, load.Note = segment.Undone, fmt.Sprintf("replaced by load %d", later)
		}
		loads[i] = load
	}
	return loads
}
