package segment

import (
	"context"
	"slices"
	"time"

	"example.com/tablefs/internal/wait"
)

// settleWait is how long an acknowledgement counts unless it is renewed, and the longest that a reader waits for one.
const settleWait = 4 * time.Second

// Acknowledge says that the transaction's writer is about to be told of success, ahead
// of Commit. For the next few seconds, readers in other processes wait for the outcome.
// Call it again whenever the writer is told again.
func (p *Prepared) Acknowledge() {
	if !p.done {
		p.acknowledged.Renew(p.table.store.owners, p.id.acknowledgedSlot())
	}
}

// Settle waits for the transactions that other processes have just acknowledged,
// since their writers expect to see the rows.
func (t *Table) Settle(ctx context.Context) error {
	return t.await(ctx, func(id key) bool {
		if id.owner == t.store.owner {
			return false
		}
		recent, err := wait.Stamped(t.store.owners, id.acknowledgedSlot(), settleWait)
		return recent || err != nil
	})
}

// AwaitPrepared waits until the transactions that are prepared now, in any
// process, have ended. It gives up quietly on one that stays open for long.
func (t *Table) AwaitPrepared(ctx context.Context) error {
	return t.await(ctx, func(key) bool { return true })
}

func (t *Table) await(ctx context.Context, awaited func(key) bool) error {
	first, err := t.read()
	if err != nil || len(first.pending) == 0 {
		return err
	}
	err = t.store.waiter.Await(wait.AtMost(ctx, settleWait), func() (*wait.Obstacle, error) {
		st, err := t.read()
		if err != nil || !slices.ContainsFunc(first.pending, func(r *record) bool { return st.findPending(r.id) >= 0 && awaited(r.id) }) {
			return nil, err
		}
		return new(wait.Obstacle), nil
	})
	if wait.GaveUp(err) {
		return nil
	}
	return err
}
