package segment

import "context"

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
	for c.priority == nil {
		if err := t.awaitPriority(ctx); err != nil {
			return nil, err
		}
		if err := t.write(func(*state) error { return c.tryPriority(t) }); err != nil {
			return nil, err
		}
	}
	return context.WithValue(ctx, priorityOn{t}, true), nil
}

// tryPriority runs as the table's only writer, so that of two who try at once, one succeeds.
func (c *Contest) tryPriority(t *Table) error {
	taken, err := t.priorityTaken()
	if !taken && err == nil {
		c.table = t
		c.priority, err = newHold(t.log, priorityPoint)
	}
	return err
}

// End lets the other changes go on.
func (c *Contest) End() {
	c.priority.release()
	c.priority = nil
}

func (t *Table) hasPriority(ctx context.Context) bool { return ctx.Value(priorityOn{t}) != nil }

func (t *Table) priorityTaken() (bool, error) { return t.log.HeldIn(priorityPoint, priorityPoint+1) }

// awaitPriority waits while another change has priority. That ends with its process at the latest.
func (t *Table) awaitPriority(ctx context.Context) error {
	if err := t.ready(); err != nil || t.hasPriority(ctx) {
		return err
	}
	for {
		if taken, err := t.priorityTaken(); !taken || err != nil {
			return err
		}
		if err := pause(ctx, nil); err != nil {
			return err
		}
	}
}

// makesVersion reports whether the transaction could void one that has priority.
func (tx *Transaction) makesVersion() bool {
	return tx.Base != nil && tx.Swap == nil || len(tx.Remove)+len(tx.Revive)+len(tx.Delete)+len(tx.Undelete) > 0 || tx.Overwrite
}
