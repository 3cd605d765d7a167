package drop

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

// outdated reports whether an undo or a restore has come since the index was last used.
func (n *namesakes) outdated(table *segment.Table, now *segment.Snapshot) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	changes, err := history.Changes(table, n.seen)
	if err != nil || slices.ContainsFunc(changes, history.Change.TakesBack) {
		return true // building a new index reports the error
	}
	n.seen = max(n.seen, now.Version())
	return false
}

// withoutForgotten leaves out the loads, given newest first, that an undo or a restore
// took back, so that their files count as never sent.
func withoutForgotten(loads []manifest.Load, table *segment.Table, now *segment.Snapshot) ([]manifest.Load, error) {
	since := now.Version()
	for _, load := range loads {
		if !now.HasLoad(load.ID) {
			since = load.Version
		}
	}
	if since == now.Version() {
		return loads, nil
	}
	changes, err := history.Changes(table, since)
	forgotten, settled := new(manifest.Set), now.LiveLoads().Clone()
	for _, c := range slices.Backward(changes) {
		if c.Version > now.Version() || c.Removed.IsEmpty() {
			continue
		}
		// A load that stays away though its replacement was taken back went with a restore.
		if c.TakesBack() || !c.Added.IsEmpty() && roaring64.AndNot(c.Added, forgotten).IsEmpty() {
			forgotten.Or(roaring64.AndNot(c.Removed, settled))
		}
		settled.Or(c.Removed)
	}
	return slices.DeleteFunc(loads, func(l manifest.Load) bool { return forgotten.Contains(l.ID) }), err
}
