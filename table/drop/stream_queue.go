package drop

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// groupBytes bounds the text that several writes may share a load with, so that it fits in its log record.
	groupBytes = 64 << 10
	// mostPatience bounds a leader's wait for other writers.
	mostPatience = 2 * time.Millisecond
)

// streamed is the whole rows of one write.
type streamed struct {
	ctx       context.Context
	text      []byte
	firstLine int64
	err       error
	// leads gets true if the writer is to commit the next group, or false once err is final.
	leads chan bool
}

// streamQueue lets the writes that arrive during one commit share the next.
type streamQueue struct {
	mu      sync.Mutex
	waiting []*streamed
	led     bool

	// Busy writers would settle into two halves that take turns. So a leader waits
	// for as many as were active during the last commit, for as long again as that took.
	expected int
	deadline time.Time
	gathered chan struct{} // nil unless a leader waits
}

// join reports whether the write leads at once.
func (q *streamQueue) join(write *streamed) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	leads := !q.led
	q.waiting, q.led = append(q.waiting, write), true
	if q.gathered != nil && len(q.waiting) >= q.expected {
		close(q.gathered)
		q.gathered = nil
	}
	return leads
}

// take returns the leader's write and those behind it that fit.
func (q *streamQueue) take() []*streamed {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := q.fitting()
	if patience := time.Until(q.deadline); n == len(q.waiting) && n < q.expected && patience > 0 {
		gathered := make(chan struct{})
		q.gathered = gathered
		q.mu.Unlock()
		select {
		case <-gathered:
		case <-time.After(patience):
		}
		q.mu.Lock()
		n, q.gathered = q.fitting(), nil
	}
	group := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	return group
}

func (q *streamQueue) fitting() int {
	n, size := 1, len(q.waiting[0].text)
	for ; n < len(q.waiting) && size+len(q.waiting[n].text) <= groupBytes; n++ {
		size += len(q.waiting[n].text)
	}
	return n
}

var errInterrupted = errors.New("one of the writers is leaving")

func (w *streamed) leaving() bool { return w.ctx.Err() != nil }

// interrupted ends the wait of a group if one of its writers, or one behind it, wants to leave.
func (q *streamQueue) interrupted(group []*streamed) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slices.ContainsFunc(group, (*streamed).leaving) || slices.ContainsFunc(q.waiting, (*streamed).leaving) {
		return errInterrupted
	}
	return nil
}

// regroup returns the writes that have their outcome. After an interruption that
// includes all who are leaving, and the rest of the group goes first next time.
func (q *streamQueue) regroup(group []*streamed) (done []*streamed) {
	var again []*streamed
	for _, write := range group {
		if errors.Is(write.err, errInterrupted) {
			again = append(again, write)
		} else {
			done = append(done, write)
		}
	}
	if again == nil {
		return done
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	again, q.waiting = append(again, q.waiting...), nil
	for _, write := range again {
		if write.leaving() {
			write.err, done = context.Cause(write.ctx), append(done, write)
		} else {
			q.waiting = append(q.waiting, write)
		}
	}
	return done
}

// handOver retires a leader that served so many writes.
func (q *streamQueue) handOver(served int, took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.expected, q.deadline = served+len(q.waiting), time.Now().Add(min(took, mostPatience))
	if q.led = len(q.waiting) > 0; q.led {
		q.waiting[0].leads <- true
	}
}
