package work

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// timeSlice is how long a worker keeps a core before it queues again.
	timeSlice = 5 * time.Millisecond
	// shortSlice is the same while a party that has had less time is waiting.
	shortSlice = 200 * time.Microsecond
)

// cores is sized before the daemon raises GOMAXPROCS, which leaves threads free for requests and short queries.
var cores = scheduler{size: runtime.GOMAXPROCS(0), users: map[uint32]*party{}}

// Cores is the number of workers that can compute at once.
func Cores() int { return cores.size }

// UseAtMost leaves all but n cores unused. It must be called before any work starts.
func UseAtMost(n int) { cores.size = max(1, min(n, Cores())) }

// Account is the time that one query has had on the cores.
type Account struct {
	User uint32
	used time.Duration
}

// AccountKey finds the *Account in a context. Work that has none is that of loads and upkeep.
type AccountKey struct{}

func accountOf(ctx context.Context) *Account {
	account, _ := ctx.Value(AccountKey{}).(*Account)
	return account
}

// scheduler gives a core to the party that has had the least time, and within that to the query that has.
// A newcomer counts as having had a little less than the last to be served, so it goes first but has no credit to spend.
type scheduler struct {
	size   int
	queued atomic.Int32

	mu      sync.Mutex
	busy    int
	waiting []*turn
	users   map[uint32]*party
	loads   party
	served  time.Duration
}

// party is one user's queries, or all other work.
type party struct{ used, served time.Duration }

// turn is one worker's use of a core.
type turn struct {
	context.Context
	account *Account
	party   *party
	holds   bool
	large   int64 // see Enlarge
	covered bool  // by a Hold, in place of that
	began   time.Time
	granted chan struct{}
}

func newTurn(ctx context.Context) *turn { return &turn{Context: ctx, began: time.Now()} }

type turnKey struct{}

func turnOf(ctx context.Context) *turn {
	t, _ := ctx.Value(turnKey{}).(*turn)
	return t
}

func (t *turn) Value(key any) any {
	if key == (turnKey{}) {
		return t
	}
	return t.Context.Value(key)
}

func (t *turn) acquire() error {
	s := &cores
	if t.party == nil {
		t.account = accountOf(t.Context)
	}
	s.mu.Lock()
	if t.party == nil {
		t.party = s.partyOf(t.account)
		t.account = cmp.Or(t.account, new(Account))
	}
	s.leave(t)
	t.party.used, t.account.used = max(t.party.used, s.served-timeSlice), max(t.account.used, t.party.served-timeSlice)
	t.granted, s.waiting = make(chan struct{}), append(s.waiting, t)
	s.grant()
	holds := t.holds
	s.mu.Unlock()
	if !holds {
		select {
		case <-t.granted:
		case <-t.Done():
			t.release()
			return context.Cause(t.Context)
		}
	}
	t.began = time.Now()
	return nil
}

func (t *turn) release() {
	if s := &cores; t.party != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waiting = slices.DeleteFunc(s.waiting, func(other *turn) bool { return other == t })
		s.leave(t)
		s.grant()
	}
}

// yield queues again once the slice is over. A turn that began without a core then takes one.
func (t *turn) yield() error {
	if t.Err() != nil {
		return context.Cause(t.Context)
	}
	if t.holds && cores.queued.Load() == 0 {
		return nil
	}
	if spent := time.Since(t.began); spent >= timeSlice || t.holds && spent >= shortSlice && cores.outranked(t, spent) {
		return t.acquire()
	}
	return nil
}

func (s *scheduler) outranked(t *turn, spent time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.waiting, func(other *turn) bool { return other.party != t.party && other.party.used < t.party.used+spent })
}

func (s *scheduler) partyOf(account *Account) *party {
	if account == nil {
		return &s.loads
	}
	if s.users[account.User] == nil {
		s.users[account.User] = new(party)
	}
	return s.users[account.User]
}

func (s *scheduler) leave(t *turn) {
	if t.holds {
		spent := time.Since(t.began)
		t.holds, t.party.used, t.account.used, s.busy = false, t.party.used+spent, t.account.used+spent, s.busy-1
	}
}

func (s *scheduler) grant() {
	for ; s.busy < s.size && len(s.waiting) > 0; s.busy++ {
		next := slices.MinFunc(s.waiting, func(a, b *turn) int {
			if a.party == &s.loads && b.party == &s.loads {
				return 0 // in the order in which they came, which is the order in which they must finish
			}
			return cmp.Or(cmp.Compare(a.party.used, b.party.used), cmp.Compare(a.account.used, b.account.used))
		})
		s.waiting = slices.DeleteFunc(s.waiting, func(other *turn) bool { return other == next })
		s.served, next.party.served = max(s.served, next.party.used), max(next.party.served, next.account.used)
		next.holds, next.began = true, time.Now()
		close(next.granted)
	}
	s.queued.Store(int32(len(s.waiting)))
}
