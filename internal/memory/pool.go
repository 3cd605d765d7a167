package memory

import "sync"

// Pool recycles values whose zero value is ready for use.
type Pool[T any] struct{ spare sync.Pool }

// Get returns a value that was put back, or a new one.
func (p *Pool[T]) Get() *T {
	if value, ok := p.spare.Get().(*T); ok {
		return value
	}
	return new(T)
}

// Put gives a value up.
func (p *Pool[T]) Put(value *T) { p.spare.Put(value) }

// Reuse returns old if that is a *T, with whatever it holds, and otherwise a new T.
func Reuse[T, I any](old I) *T {
	if value, ok := any(old).(*T); ok {
		return value
	}
	return new(T)
}
