package segment

import (
	"maps"
	"slices"
	"sync"
)

// Commits collects the tables that this process commits to, for one reader.
type Commits struct {
	mu     sync.Mutex
	tables map[*Table]bool
	signal chan struct{}
}

func (c *Commits) note(t *Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil {
		c.tables = map[*Table]bool{}
	}
	c.tables[t] = true
	if c.signal != nil {
		close(c.signal)
		c.signal = nil
	}
}

// Signal returns a channel that is closed once there is something to take.
func (c *Commits) Signal() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	signal := make(chan struct{})
	if len(c.tables) > 0 {
		close(signal)
	} else {
		c.signal = signal
	}
	return signal
}

// Take returns the tables that have had a commit since it was last called.
func (c *Commits) Take() []*Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer clear(c.tables)
	return slices.Collect(maps.Keys(c.tables))
}

// Commits returns the store's collection.
func (s *Store) Commits() *Commits { return &s.commits }
