package memory

import (
	"testing"
)

// scan reads some equal values in order as one reader, and returns how many of them the cache had.
func scan(c *Cache, slots []Slot[int], misses []Misses, bytes int64) (hits int) {
	reader := NewReader()
	for i := range slots {
		if slots[i].Get() != nil {
			hits++
		} else if c.Admits(&misses[i], reader, bytes) {
			slots[i].Put(c, new(int), bytes)
		}
	}
	return hits
}

func TestRepeatedScansKeepWhatFits(t *testing.T) {
	const size = firstSightBytes
	c := &Cache{limit: 80 * size}
	slots, misses := make([]Slot[int], 350), make([]Misses, 350)
	for pass, step := range []struct{ from, to, hits int }{
		{0, 300, 0}, {0, 300, 1}, {0, 300, 70}, {0, 300, 70},
		// One scan of something else displaces nothing.
		{300, 350, 0}, {0, 300, 70},
		// Nor does another, while the first values stay in use. Then it does.
		{300, 350, 0}, {300, 350, 0}, {300, 350, 50},
	} {
		if hits := scan(c, slots[step.from:step.to], misses[step.from:step.to], size); hits != step.hits {
			t.Fatalf("pass %d had %d hits, want %d", pass, hits, step.hits)
		}
		if c.Bytes() > c.limit {
			t.Fatalf("pass %d left %d bytes in a cache of %d", pass, c.Bytes(), c.limit)
		}
	}
}
