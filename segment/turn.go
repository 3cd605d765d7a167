package segment

import (
	"context"
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/wait"
)

// turnClaim is claimed on a directory by the one whose turn it is.
const turnClaim = 1

func turnOn(dir, name string) wait.Resource {
	return wait.Resource{Name: name, Path: dir, Claim: turnClaim, Slot: turnClaim}
}

func (t *Table) compactionTurn() wait.Resource {
	return turnOn(t.path(stagingDir), "the turn to compact")
}

// TryCompactionTurn makes the caller the table's only compactor, in any process, unless it has one.
func (t *Table) TryCompactionTurn(ctx context.Context) (release func(), taken bool, err error) {
	release, err = t.store.tryTurn(wait.AtMost(ctx, briefWait), t.compactionTurn())
	if wait.GaveUp(err) {
		return nil, false, nil
	}
	return release, release != nil, err
}

// AwaitCompactionTurn is TryCompactionTurn that waits.
func (t *Table) AwaitCompactionTurn(ctx context.Context) (release func(), err error) {
	return t.store.awaitTurn(ctx, t.compactionTurn())
}

// AwaitDefinitionTurn makes the caller the only one, in any process, who checks views
// against tables and acts on the outcome. No single log could order those changes.
func (s *Store) AwaitDefinitionTurn(ctx context.Context) (release func(), err error) {
	return s.awaitTurn(ctx, turnOn(s.path(tablesDir), "the turn to change tables and views"))
}

// tryTurn returns nil if another has the turn.
func (s *Store) tryTurn(ctx context.Context, turn wait.Resource) (release func(), err error) {
	if err := s.requireWritable(); err != nil {
		return nil, err
	}
	dir, err := s.fsys.Open(turn.Path, disk.Read)
	if err != nil {
		return nil, err
	}
	// Looking and claiming happen under a lock, so that of two who try at once, one succeeds.
	busy := false
	err = s.waiter.WithLock(ctx, wait.LockOn(turn.Path, turn.Name), func() (err error) {
		if busy, err = dir.Claimed(turnClaim); busy || err != nil {
			return err
		}
		return dir.Claim(turnClaim)
	})
	if err != nil || busy {
		disk.Release(dir)
		return nil, err
	}
	s.waiter.Holding(turn, dir)
	return sync.OnceFunc(func() {
		s.waiter.Released(turn)
		disk.Release(dir)
	}), nil
}

func (s *Store) awaitTurn(ctx context.Context, turn wait.Resource) (release func(), err error) {
	err = s.waiter.Await(ctx, func() (_ *wait.Obstacle, err error) {
		if release, err = s.tryTurn(ctx, turn); release != nil || err != nil {
			return nil, err
		}
		return &wait.Obstacle{Resource: turn}, nil
	})
	return release, err
}
