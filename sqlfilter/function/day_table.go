package function

import (
	"sync/atomic"

	"example.com/tablefs/format/kernel"
)

// dayTable remembers a function of a DATE over the span of days met so far, which in most
// columns is far shorter than the column. It is safe for concurrent use.
type dayTable[T any] struct {
	compute func(date int64) T
	span    atomic.Pointer[daySpan[T]]
	credit  atomic.Int64 // rows computed one by one since the span was made
}

type daySpan[T any] struct {
	first  int64
	values []T
}

// fill sets out to the function of each date. They may be the same slice.
func (t *dayTable[T]) fill(out []T, dates []int64) {
	span := t.covering(dates)
	if span == nil {
		for i, date := range dates {
			out[i] = t.compute(date)
		}
		return
	}
	first, values := span.first, span.values
	for i, date := range dates {
		out[i] = values[date-first]
	}
}

// covering returns a span that has all the dates, or nil if making one would not yet repay the work.
func (t *dayTable[T]) covering(dates []int64) *daySpan[T] {
	const mostDays = 1 << 16
	if len(dates) == 0 {
		return nil
	}
	first, last := kernel.MinMax(dates)
	if span := t.span.Load(); span != nil {
		first, last = min(first, span.first), max(last, span.first+int64(len(span.values)-1))
		if uint64(last-first) < uint64(len(span.values)) {
			return span
		}
	}
	if uint64(last-first) >= mostDays || t.credit.Add(int64(len(dates))) <= 2*(last-first) {
		return nil
	}
	span := &daySpan[T]{first, make([]T, last-first+1)}
	for i := range span.values {
		span.values[i] = t.compute(first + int64(i))
	}
	t.span.Store(span)
	t.credit.Store(0)
	return span
}
