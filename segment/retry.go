package segment

import (
	"context"
	"errors"
	"fmt"

	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const (
	// fairAttempts is how often a change may lose to others before they must wait for it.
	fairAttempts = 2
	// priorityPoint is pinned by the change that others wait for. It is below every state's point.
	priorityPoint = commitlog.EveryPoint + 1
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
	var p Priority
	defer p.Release()
	for attempts := 1; ctx.Err() == nil; attempts++ {
		attempt := ctx
		if attempts > fairAttempts && r.Priority != nil {
			if t, err := r.Priority(); err == nil { // try has a better message for a missing table
				if attempt, err = p.Take(ctx, t); err != nil {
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
	return errors.Is(err, manifest.ErrConflict) || errors.Is(err, manifest.ErrSchemaChanged)
}

// Priority makes the other changes to a table wait.
type Priority struct {
	pin   *commitlog.Pin
	table *Table
}

// priorityOn marks the context of the change that has priority on a table.
type priorityOn struct{ table *Table }

// Take returns the context of the change that has priority.
func (p *Priority) Take(ctx context.Context, t *Table) (context.Context, error) {
	if hasPriority(ctx, t) {
		return ctx, nil
	}
	if p.table != t { // its name may have gone to another table
		p.Release()
	}
	if p.pin == nil {
		if err := whenNoPriority(ctx, t, func() (bool, error) {
			err := t.Log.Write(ctx, func(*manifest.State) error { return p.tryPriority(t) })
			return p.pin != nil, err
		}); err != nil {
			return nil, fmt.Errorf("cannot commit to table %q: %w", t.Name(), err)
		}
	}
	return context.WithValue(ctx, priorityOn{t}, true), nil
}

// tryPriority runs as the table's only writer, so that of two who try at once, one succeeds.
func (p *Priority) tryPriority(t *Table) error {
	taken, err := priorityTaken(t)
	if taken || err != nil {
		return err
	}
	if p.pin, err = commitlog.NewPin(t.Log.Journal, priorityPoint); err == nil {
		p.table = t
		t.Dir.Waiter.Holding(priorityOf(t), t.Log.Journal.Head())
	}
	return err
}

// Release lets the other changes go on.
func (p *Priority) Release() {
	if p.pin != nil {
		p.table.Dir.Waiter.Released(priorityOf(p.table))
	}
	p.pin.Release()
	p.pin = nil
}

func hasPriority(ctx context.Context, t *Table) bool { return ctx.Value(priorityOn{t}) != nil }

func priorityTaken(t *Table) (bool, error) {
	return t.Log.Journal.PinnedIn(priorityPoint, priorityPoint+1)
}

func priorityOf(t *Table) wait.Resource {
	return wait.Resource{Name: "priority to change rows", Path: t.Dir.Path(dirs.LogDir, journal.HeadName), Claim: priorityPoint, Slot: priorityPoint}
}

// awaitPriority waits while another change has priority.
func awaitPriority(ctx context.Context, t *Table) error {
	if hasPriority(ctx, t) {
		return nil
	}
	return whenNoPriority(ctx, t, func() (bool, error) { return true, nil })
}

// whenNoPriority calls try whenever no change has priority, until it is done.
func whenNoPriority(ctx context.Context, t *Table, try func() (done bool, err error)) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	return t.Dir.Waiter.Await(ctx, func() (*wait.Obstacle, error) {
		if taken, err := priorityTaken(t); err != nil {
			return nil, err
		} else if !taken {
			if done, err := try(); done || err != nil {
				return nil, err
			}
		}
		return &wait.Obstacle{Resource: priorityOf(t)}, nil
	})
}
