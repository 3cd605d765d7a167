package segment

import (
	"context"
	"fmt"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

const (
	// fairAttempts is how often a change may lose to others before they must wait for it.
	fairAttempts = 2
	// priorityPoint is held by the change that others wait for. It is below every state's point.
	priorityPoint = everyPoint + 1
)

// Contest follows a change that starts again after each conflict. Without it, a
// steady flow of short transactions would keep a long one from ever committing.
type Contest struct {
	attempts int
	priority *hold
	table    *Table
}

// priorityOn marks the context of the change that has priority on a table.
type priorityOn struct{ table *Table }

// Attempt is called before each attempt, which must use the context that it returns.
// After a few, other changes to the table, in any process, wait until End.
func (c *Contest) Attempt(ctx context.Context, t *Table) (context.Context, error) {
	if c.attempts++; c.attempts <= fairAttempts || t.hasPriority(ctx) {
		return ctx, nil
	}
	if c.table != t { // its name may have gone to another table
		c.End()
	}
	if c.priority == nil {
		if err := t.whenNoPriority(ctx, func() (bool, error) {
			err := t.write(ctx, func(*state) error { return c.tryPriority(t) })
			return c.priority != nil, err
		}); err != nil {
			return nil, fmt.Errorf("cannot commit to table %q: %w", t.Name(), err)
		}
	}
	return context.WithValue(ctx, priorityOn{t}, true), nil
}

// tryPriority runs as the table's only writer, so that of two who try at once, one succeeds.
func (c *Contest) tryPriority(t *Table) error {
	taken, err := t.priorityTaken()
	if taken || err != nil {
		return err
	}
	if c.priority, err = newHold(t.log, priorityPoint); err == nil {
		c.table = t
		t.store.waiter.Holding(t.priority(), t.log.Head())
	}
	return err
}

// End lets the other changes go on.
func (c *Contest) End() {
	if c.priority != nil {
		c.table.store.waiter.Released(c.table.priority())
	}
	c.priority.release()
	c.priority = nil
}

func (t *Table) hasPriority(ctx context.Context) bool { return ctx.Value(priorityOn{t}) != nil }

func (t *Table) priorityTaken() (bool, error) { return t.log.HeldIn(priorityPoint, priorityPoint+1) }

func (t *Table) priority() wait.Resource {
	return wait.Resource{Name: "the turn to change rows", Path: t.path(logDir, journal.HeadName), Claim: priorityPoint, Slot: priorityPoint}
}

// awaitPriority waits while another change has priority.
func (t *Table) awaitPriority(ctx context.Context) error {
	if t.hasPriority(ctx) {
		return nil
	}
	return t.whenNoPriority(ctx, func() (bool, error) { return true, nil })
}

// whenNoPriority calls try whenever no change has priority, until it is done.
func (t *Table) whenNoPriority(ctx context.Context, try func() (done bool, err error)) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	return t.store.waiter.Await(ctx, func() (*wait.Obstacle, error) {
		if taken, err := t.priorityTaken(); err != nil {
			return nil, err
		} else if !taken {
			if done, err := try(); done || err != nil {
				return nil, err
			}
		}
		return &wait.Obstacle{Resource: t.priority()}, nil
	})
}

// makesVersion reports whether the transaction could void one that has priority.
func (tx *Transaction) makesVersion() bool {
	return tx.Base != nil && tx.Swap == nil || len(tx.Remove)+len(tx.Revive)+len(tx.Delete)+len(tx.Undelete) > 0 || tx.Overwrite
}
