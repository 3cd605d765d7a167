package memory

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/tablefs/internal/idle"
)

// Share is a number of bytes from which reservations are made.
type Share struct {
	*claim
	meter *atomic.Int64 // counts what is reserved through this handle, unless nil
}

// pool is memory that several shares draw on.
type pool struct {
	mu          sync.Mutex
	limit, held int64
	claims      []*claim
}

type claim struct {
	pool        *pool
	limit, held int64
	waiting     []*request
}

type request struct {
	bytes   int64
	granted chan struct{}
}

// NewShare returns a share in which n bytes can be reserved.
func NewShare(n int64) *Share { return (&pool{limit: n}).share(n) }

func (p *pool) share(limit int64) *Share {
	c := &claim{pool: p, limit: limit}
	p.claims = append(p.claims, c)
	return &Share{claim: c}
}

// Limit is the most that can be reserved at one time.
func (s *Share) Limit() int64 { return s.limit }

// Reserve waits, first come first served, until n bytes are free or nobody holds any of this share.
// So it never waits for work of another kind, and a request above Limit runs alone. To rule
// out deadlock, a caller that holds a reservation asks for more only with TryReserve.
func (s *Share) Reserve(ctx context.Context, n int64) error {
	r := &request{min(n, s.limit), make(chan struct{})}
	s.pool.change(func() { s.waiting = append(s.waiting, r) })
	select {
	case <-r.granted:
		s.count(r.bytes)
		return nil
	case <-ctx.Done():
	}
	s.pool.change(func() {
		if i := slices.Index(s.waiting, r); i >= 0 {
			s.waiting = slices.Delete(s.waiting, i, i+1)
		} else {
			s.add(-r.bytes)
		}
	})
	return context.Cause(ctx)
}

// TryReserve reserves n bytes if they are free now.
func (s *Share) TryReserve(n int64) bool {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	if n = min(n, s.limit); len(s.waiting) > 0 || !s.fits(n) {
		return false
	}
	s.add(n)
	s.count(n)
	return true
}

// Release returns a reservation of n bytes.
func (s *Share) Release(n int64) {
	idle.Postpone()
	s.pool.change(func() { s.add(-min(n, s.limit)) })
	s.count(-min(n, s.limit))
}

func (s *Share) count(n int64) {
	if s.meter != nil {
		s.meter.Add(n)
	}
}

func (c *claim) fits(n int64) bool { return c.held+n <= c.limit && c.pool.held+n <= c.pool.limit }
func (c *claim) add(n int64)       { c.held, c.pool.held = c.held+n, c.pool.held+n }

// change edits the pool, and then grants what it can.
func (p *pool) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	for _, c := range p.claims {
		for len(c.waiting) > 0 && (c.held == 0 || c.fits(c.waiting[0].bytes)) {
			c.add(c.waiting[0].bytes)
			close(c.waiting[0].granted)
			c.waiting = slices.Delete(c.waiting, 0, 1)
		}
	}
}

// Allowance is a reservation that grows with what it covers, and never waits. One goroutine uses it at a time.
type Allowance struct {
	Share *Share
	// Free is how many bytes are covered without a reservation, so that work goes on when the budget is spent.
	Free int64

	// Most, unless it is 0, is the most that is ever covered.
	Most int64
	held int64
}

// Cover reports whether so many bytes in all may be held, and reserves what that takes.
func (a *Allowance) Cover(bytes int64) bool {
	if more := bytes - a.Covered(); more > 0 {
		if a.Most > 0 && bytes > a.Most || !a.Share.TryReserve(more) {
			return false
		}
		a.held += more
	}
	return true
}

// Covered is how many bytes may be held now.
func (a *Allowance) Covered() int64 { return a.Free + a.held }

// Release gives the reservation back. The allowance can be used again.
func (a *Allowance) Release() {
	if a.held > 0 {
		a.Share.Release(a.held)
		a.held = 0
	}
}
