package segment

import (
	"context"

	"example.com/tablefs/internal/disk"
)

// turnClaim is claimed on a directory by the one whose turn it is.
const turnClaim = 1

// TryCompactionTurn makes the caller the table's only compactor, in any process, unless it has one.
func (t *Table) TryCompactionTurn() (release func(), taken bool, err error) {
	return t.store.tryTurn(t.path(stagingDir))
}

// AwaitCompactionTurn is TryCompactionTurn that waits.
func (t *Table) AwaitCompactionTurn(ctx context.Context) (release func(), err error) {
	return t.store.awaitTurn(ctx, t.path(stagingDir))
}

// AwaitDefinitionTurn makes the caller the only one, in any process, who checks views
// against tables and acts on the outcome. No single log could order those changes.
func (s *Store) AwaitDefinitionTurn(ctx context.Context) (release func(), err error) {
	return s.awaitTurn(ctx, s.path(tablesDir))
}

func (s *Store) tryTurn(path string) (release func(), taken bool, err error) {
	if err := s.requireWritable(); err != nil {
		return nil, false, err
	}
	// Looking and claiming happen under a lock, so that of two who try at once, one succeeds.
	dir, err := s.fsys.Open(path, disk.Read)
	if err != nil {
		return nil, false, err
	}
	busy := false
	if err = dir.Lock(); err == nil {
		busy, err = dir.Claimed(turnClaim)
	}
	if err == nil && !busy {
		err = dir.Claim(turnClaim)
	}
	if err != nil || busy {
		disk.Release(dir)
		return nil, false, err
	}
	dir.Unlock()
	return func() { disk.Release(dir) }, true, nil
}

func (s *Store) awaitTurn(ctx context.Context, path string) (release func(), err error) {
	for {
		release, taken, err := s.tryTurn(path)
		if taken || err != nil {
			return release, err
		}
		if err := pause(ctx, nil); err != nil {
			return nil, err
		}
	}
}
