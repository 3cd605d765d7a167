package table

import (
	"slices"
	"sync"

	"example.com/tablefs/segment"
)

// heldSnapshots keeps snapshots open for a query, whose plans may run side by side.
type heldSnapshots struct {
	mu     sync.Mutex
	open   []*segment.Snapshot
	closed bool
}

func (h *heldSnapshots) keep(snapshot *segment.Snapshot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed || slices.ContainsFunc(h.open, snapshot.Is) {
		snapshot.Close()
		return
	}
	h.open = append(h.open, snapshot)
}

func (h *heldSnapshots) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, snapshot := range h.open {
		snapshot.Close()
	}
	h.open, h.closed = nil, true
}
