package segment

import (
	"context"
	"errors"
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

// Retry starts a change again whenever another transaction has changed what it relied on.
type Retry struct {
	// Only, if set, is the one of ErrConflict and ErrSchemaChanged that starts it again.
	Only error
	// Priority, if set, finds the table whose other changes, in any process, must wait after a few
	// attempts. Without that, a steady flow of short transactions keeps a long one from ever committing.
	Priority func() (*Table, error)
}

// Do calls try until it ends in something other than a conflict.
func (r Retry) Do(ctx context.Context, try func(context.Context) error) error {
	var p priority
	defer p.release()
	for attempts := 1; ctx.Err() == nil; attempts++ {
		attempt := ctx
		if attempts > fairAttempts && r.Priority != nil {
			if t, err := r.Priority(); err == nil { // try has a better message for a missing table
				if attempt, err = p.take(ctx, t); err != nil {
					return err
				}
			}
		}
		err := try(attempt)
		if !IsConflict(err) || r.Only != nil && !errors.Is(err, r.Only) {
			return err
		}
	}
	return context.Cause(ctx)
}

// RetryWithPriority is Retry.Do for a change to this table that others must not keep from committing.
func (t *Table) RetryWithPriority(ctx context.Context, try func(context.Context) error) error {
	return Retry{Priority: func() (*Table, error) { return t, nil }}.Do(ctx, try)
}

// IsConflict reports whether another transaction came first.
func IsConflict(err error) bool {
	return errors.Is(err, ErrConflict) || errors.Is(err, ErrSchemaChanged)
}

// priority makes the other changes to a table wait.
type priority struct {
	hold  *hold
	table *Table
}

// priorityOn marks the context of the change that has priority on a table.
type priorityOn struct{ table *Table }

// take returns the context of the change that has priority.
func (p *priority) take(ctx context.Context, t *Table) (context.Context, error) {
	if t.hasPriority(ctx) {
		return ctx, nil
	}
	if p.table != t { // its name may have gone to another table
		p.release()
	}
	if p.hold == nil {
		if err := t.whenNoPriority(ctx, func() (bool, error) {
			err := t.write(ctx, func(*state) error { return p.tryPriority(t) })
			return p.hold != nil, err
		}); err != nil {
			return nil, fmt.Errorf("cannot commit to table %q: %w", t.Name(), err)
		}
	}
	return context.WithValue(ctx, priorityOn{t}, true), nil
}

// tryPriority runs as the table's only writer, so that of two who try at once, one succeeds.
func (p *priority) tryPriority(t *Table) error {
	taken, err := t.priorityTaken()
	if taken || err != nil {
		return err
	}
	if p.hold, err = newHold(t.log, priorityPoint); err == nil {
		p.table = t
		t.store.waiter.Holding(t.priority(), t.log.Head())
	}
	return err
}

// release lets the other changes go on.
func (p *priority) release() {
	if p.hold != nil {
		p.table.store.waiter.Released(p.table.priority())
	}
	p.hold.release()
	p.hold = nil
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
