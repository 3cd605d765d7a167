package segment

import (
	"context"
	"slices"
	"time"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

// SettleWait is how long an acknowledgement counts unless it is renewed, and the longest that a reader waits for one.
const SettleWait = 4 * time.Second

// Acknowledge says that the transaction's writer is about to be told of success, ahead
// of Commit. For the next few seconds, readers in other processes wait for the outcome.
// Call it again whenever the writer is told again.
func (p *Prepared) Acknowledge() {
	if !p.done {
		p.acknowledged.Renew(p.table.Dir.Owners, dirs.AcknowledgedSlot(p.id))
	}
}

// Settle waits for the transactions that other processes have just acknowledged,
// since their writers expect to see the rows.
func (t *Table) Settle(ctx context.Context) error {
	return t.await(ctx, func(r *manifest.Record) bool {
		if r.ID.Owner == t.Dir.Owner {
			return false
		}
		recent, err := wait.HasHeartbeat(t.Dir.Owners, dirs.AcknowledgedSlot(r.ID), SettleWait)
		return recent || err != nil
	})
}

// AwaitPrepared waits until the transactions that are prepared now, in any
// process, have ended. It gives up quietly on one that stays open for long.
func (t *Table) AwaitPrepared(ctx context.Context) error {
	return t.await(ctx, func(*manifest.Record) bool { return true })
}

func (t *Table) await(ctx context.Context, awaited func(*manifest.Record) bool) error {
	first, err := t.Read()
	if err != nil || len(first.Pending) == 0 {
		return err
	}
	err = t.Dir.Waiter.Await(wait.AtMost(ctx, SettleWait), func() (*wait.Obstacle, error) {
		st, err := t.Read()
		if err != nil || !slices.ContainsFunc(first.Pending, func(r *manifest.Record) bool { return st.FindPending(r.ID) >= 0 && awaited(r) }) {
			return nil, err
		}
		return new(wait.Obstacle), nil
	})
	if wait.GaveUp(err) {
		return nil
	}
	return err
}

// ConflictWait bounds the wait for a prepared transaction that is in the way.
const ConflictWait = 30 * time.Second

// Redefined reports whether the definition is no longer a snapshot's, once any prepared change to it has ended.
func (t *Table) Redefined(ctx context.Context, since *Snapshot) bool {
	if since == nil || t.await(ctx, func(r *manifest.Record) bool { return r.Change.Definition != nil }) != nil {
		return false
	}
	st, err := t.Read()
	return err == nil && st.Definition.Encoded != since.state.Definition.Encoded
}
