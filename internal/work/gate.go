package work

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
)

// trial is how long a task may take to show that it is small.
const trial = 100 * time.Millisecond

var errGaveWay = fault.Busy.Errorf("the query gave way to another user's after its first rows had been read; try again")

// Gate bounds how many tasks run at once, for those whose buffers are too many and too small to reserve one by one.
//
// So that a small task never waits for large ones, there is one seat more, the express seat. Its task
// is stopped, to start again later, for a newcomer or for a user who has fewer of the other seats.
type Gate struct {
	Seats int

	mu      sync.Mutex
	seated  []*Seat
	express *Seat
	waiting []*Seat // oldest first
}

// Seat is one try of a task.
type Seat struct {
	gate     *Gate
	user     uint32
	tried    bool // the task has been stopped before
	admitted chan struct{}
	stop     context.CancelCauseFunc

	since         time.Time
	kept, stopped bool
}

// Pass runs a task once there is a seat, and again from its start if it loses that. The task must not wait for one that is outside.
func (g *Gate) Pass(ctx context.Context, task func(context.Context, *Seat) error) error {
	user := cmp.Or(accountOf(ctx), new(Account)).User
	for tried := false; ; tried = true {
		s := &Seat{gate: g, user: user, tried: tried, admitted: make(chan struct{})}
		switch err := s.try(ctx, task); {
		case err == nil || !s.stopped || ctx.Err() != nil:
			return err
		case s.kept:
			return errGaveWay
		}
	}
}

// Keep says that the task can no longer start again, as when its first rows are about to be read. It fails if that is too late.
func (s *Seat) Keep() bool {
	s.gate.mu.Lock()
	defer s.gate.mu.Unlock()
	s.kept = s.kept || !s.stopped
	return s.kept
}

func (s *Seat) try(ctx context.Context, task func(context.Context, *Seat) error) error {
	g := s.gate
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	g.change(func() { g.waiting = append(g.waiting, s) })
	defer g.change(func() {
		if g.seated, g.waiting = without(g.seated, s), without(g.waiting, s); g.express == s {
			g.express = nil
		}
	})
	select {
	case <-s.admitted:
		return task(ctx, s)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func without(seats []*Seat, s *Seat) []*Seat {
	return slices.DeleteFunc(seats, func(other *Seat) bool { return other == s })
}

// change edits the gate, and then gives out what is free.
func (g *Gate) change(edit func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit()
	if len(g.seated) < g.Seats && g.express != nil && !g.express.stopped {
		g.seated, g.express = append(g.seated, g.express), nil
	}
	for len(g.seated) < g.Seats && len(g.waiting) > 0 {
		g.seated = append(g.seated, g.admit(slices.MinFunc(g.waiting, g.bySeatsHeld)))
	}
	if len(g.waiting) > 0 && g.express == nil {
		g.express = g.admit(g.likeliestSmall())
	}
	if len(g.waiting) > 0 {
		g.challenge(g.express, g.likeliestSmall())
	}
}

func (g *Gate) admit(s *Seat) *Seat {
	g.waiting, s.since = without(g.waiting, s), time.Now()
	close(s.admitted)
	return s
}

func (g *Gate) bySeatsHeld(a, b *Seat) (difference int) {
	for _, s := range g.seated {
		if s.user == a.user {
			difference++
		}
		if s.user == b.user {
			difference--
		}
	}
	return difference
}

// likeliestSmall prefers the latest newcomer, which a burst of large tasks has not got ahead of.
func (g *Gate) likeliestSmall() *Seat {
	best := g.waiting[0]
	for _, s := range g.waiting[1:] {
		if order := g.bySeatsHeld(s, best); order < 0 || order == 0 && !s.tried {
			best = s
		}
	}
	return best
}

func (g *Gate) challenge(holder, next *Seat) {
	switch order, left := g.bySeatsHeld(next, holder), trial-time.Since(holder.since); {
	case order > 0, order == 0 && (next.tried || holder.kept):
	case order == 0 && !holder.tried && left > 0:
		time.AfterFunc(left, func() { g.change(func() {}) })
	default:
		holder.stopped = true
		holder.stop(errGaveWay)
	}
}
