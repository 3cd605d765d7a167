package work

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// trial is how long a task may take to show that it is small.
const trial = 100 * time.Millisecond

var errGaveWay = errors.New("the task gave its seat to another")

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

	since   time.Time
	stopped bool
}

// Pass runs a task once there is a seat, and again from its start if it loses that. The task must not wait for one that is outside.
func (g *Gate) Pass(ctx context.Context, task func(context.Context, *Seat) error) error {
	user := cmp.Or(accountOf(ctx), new(Account)).User
	for tried := false; ; tried = true {
		s := &Seat{gate: g, user: user, tried: tried, admitted: make(chan struct{})}
		if err := s.try(ctx, task); err == nil || !s.stopped || ctx.Err() != nil {
			return err
		}
	}
}

// Keep asks that the task never start again, as when its first rows are about to be read. It then
// has to leave the express seat, for which there is one seat to spare. Keep fails while that is taken.
func (s *Seat) Keep() (kept bool) {
	g := s.gate
	g.change(func() {
		if g.express == s {
			g.promote(1)
		}
		kept = g.express != s && !s.stopped
	})
	return kept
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
	g.promote(0)
	for len(g.seated) < g.Seats && len(g.waiting) > 0 {
		g.seated = append(g.seated, g.admit(slices.MinFunc(g.waiting, g.bySeatsHeld)))
	}
	if len(g.waiting) > 0 && g.express != nil {
		if next := g.likeliestSmall(); !next.tried && g.bySeatsHeld(next, g.express) > 0 {
			g.promote(1) // it has the better claim, but the newcomer may be small
		}
	}
	if len(g.waiting) > 0 && g.express == nil {
		g.express = g.admit(g.likeliestSmall())
	}
	if len(g.waiting) > 0 {
		g.challenge(g.express, g.likeliestSmall())
	}
}

// promote moves the task in the express seat to another, if one of those, or of so many more, is free.
func (g *Gate) promote(spare int) {
	if len(g.seated) < g.Seats+spare && g.express != nil && !g.express.stopped {
		g.seated, g.express = append(g.seated, g.express), nil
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

// likeliestSmall prefers a newcomer, then the user with the fewest seats, and then the latest,
// which a burst of large tasks has not got ahead of.
func (g *Gate) likeliestSmall() *Seat {
	best := g.waiting[0]
	for _, s := range g.waiting[1:] {
		if order := g.bySeatsHeld(s, best); best.tried && !s.tried || best.tried == s.tried && (order < 0 || order == 0 && !s.tried) {
			best = s
		}
	}
	return best
}

// challenge stops the holder of the express seat once it has had what it is due.
func (g *Gate) challenge(holder, next *Seat) {
	order, due := g.bySeatsHeld(next, holder), time.Duration(0)
	switch {
	case next.tried && order >= 0:
		return
	case order > 0:
		due = 10 * trial
	case !holder.tried && (order == 0 || next.tried):
		due = trial
	}
	if left := due - time.Since(holder.since); left > 0 {
		time.AfterFunc(left, func() { g.change(func() {}) })
		return
	}
	holder.stopped = true
	holder.stop(errGaveWay)
}
