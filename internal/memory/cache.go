package memory

import (
	"container/list"
	"sync"
	"sync/atomic"
)

// Cache bounds the total size of the values held in its slots. It evicts the
// oldest value that has not been read since the last sweep. A nil Cache never evicts.
type Cache struct {
	limit int64

	mu    sync.Mutex
	bytes int64
	queue list.List // of *entry, oldest first
}

type entry struct {
	read  atomic.Bool
	used  atomic.Int64 // by the clock
	bytes int64
	place *list.Element
	evict func()
}

// Slot holds one cached value. It lives in the value's owner, so a hit takes no
// lock and no lookup. An evicted value stays valid for those who still hold it.
type Slot[T any] struct {
	held atomic.Pointer[held[T]]
}

type held[T any] struct {
	entry
	value *T
}

// Get returns the value, or nil if the slot is empty.
func (s *Slot[T]) Get() *T {
	h := s.held.Load()
	if h == nil {
		return nil
	}
	if !h.read.Load() {
		h.read.Store(true)
	}
	if now := clock.Load(); h.used.Load() != now {
		h.used.Store(now)
	}
	return h.value
}

// Put stores a value of the given size and returns it, or returns the value
// that another goroutine stored first.
func (s *Slot[T]) Put(c *Cache, value *T, bytes int64) *T {
	h := &held[T]{value: value}
	h.used.Store(clock.Load())
	h.evict = func() { s.held.CompareAndSwap(h, nil) }
	for !s.held.CompareAndSwap(nil, h) {
		if first := s.Get(); first != nil {
			return first
		}
	}
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		h.place = c.queue.PushBack(&h.entry)
		c.charge(&h.entry, bytes)
	}
	return value
}

// Grow accounts for a value that has grown, if the slot still holds it.
func (s *Slot[T]) Grow(c *Cache, value *T, bytes int64) {
	if h := s.held.Load(); c != nil && h != nil && h.value == value {
		c.mu.Lock()
		defer c.mu.Unlock()
		if h.place != nil {
			c.charge(&h.entry, bytes)
		}
	}
}

// Bytes is the size of what the cache holds.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// Clear evicts everything.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.queue.Len() > 0 {
		c.remove(c.oldest())
	}
}

func (c *Cache) charge(e *entry, bytes int64) {
	e.bytes += bytes
	c.bytes += bytes
	for chances := c.queue.Len(); c.bytes > c.limit; chances-- {
		if oldest := c.oldest(); oldest.read.Swap(false) && chances > 0 {
			c.queue.MoveToBack(oldest.place)
		} else {
			c.remove(oldest)
		}
	}
}

func (c *Cache) oldest() *entry { return c.queue.Front().Value.(*entry) }

func (c *Cache) remove(e *entry) {
	c.queue.Remove(e.place)
	c.bytes -= e.bytes
	e.place = nil
	e.evict()
}

// Drop empties the slot.
func (s *Slot[T]) Drop(c *Cache) {
	if h := s.held.Swap(nil); h != nil && c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if h.place != nil {
			c.remove(&h.entry)
		}
	}
}
