package memory

import (
	"sync/atomic"
)

// clock counts readers, and dates each use of a cached value.
var clock atomic.Int64

// Reader is one query's reading, however often it returns to a value. It is safe for concurrent use.
type Reader struct {
	began int64
	asked atomic.Int64 // bytes
}

// NewReader starts a reader.
func NewReader() *Reader { return &Reader{began: clock.Add(1)} }

// Misses remembers when the last two readers that lacked a value began. The cache's lock guards it.
type Misses struct{ last, before int64 }

const (
	// firstSightBytes of a reader are kept although no other has wanted them, so a small query warms the cache at once.
	firstSightBytes = 8 << 20
	// Values that may be refused leave one part in this many of the cache to those that may not.
	reservedShare = 8
	// A search for values to displace ends after passing over this many that are in use.
	mostPassedOver = 4
)

// Admits reports whether a value is worth keeping, and if so makes room for it.
//
// A scan that is not repeated would only pay for memory that it never reads again, so it
// takes a second reader. And a value displaces only those that nobody has used since the reader before.
// So repeated scans of more than fits keep a fixed part, where evicting the oldest would keep nothing of use.
func (c *Cache) Admits(m *Misses, v *Reader, bytes int64) bool {
	if c == nil {
		return true
	}
	small := v.asked.Add(bytes) <= firstSightBytes
	c.mu.Lock()
	defer c.mu.Unlock()
	if v.began > m.last {
		m.before, m.last = m.last, v.began
	}
	room := c.limit - c.limit/reservedShare - bytes
	if m.before == 0 || room < 0 {
		return small && c.bytes <= room
	}
	for passed := 0; c.bytes > room && passed < mostPassedOver; {
		if oldest := c.oldest(); oldest.used.Load() < m.before {
			c.remove(oldest)
		} else {
			c.queue.MoveToBack(oldest.place)
			passed++
		}
	}
	return c.bytes <= room
}
