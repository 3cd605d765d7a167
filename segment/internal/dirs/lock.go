package dirs

import (
	"context"
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/wait"
)

// lockClaim is claimed on a directory by the one who has the lock.
const lockClaim = 1

func LongLock(dir, name string) wait.Resource {
	return wait.Resource{Name: name, Path: dir, Claim: lockClaim, Slot: lockClaim}
}

// TryLock returns nil if another has the lock.
func (s *Store) TryLock(ctx context.Context, lock wait.Resource) (release func(), err error) {
	if err := s.RequireWritable(); err != nil {
		return nil, err
	}
	dir, err := s.FS.Open(lock.Path, disk.Read)
	if err != nil {
		return nil, err
	}
	// Looking and claiming happen under a lock, so that of two who try at once, one succeeds.
	busy := false
	err = s.Waiter.WithLock(ctx, wait.LockOn(lock.Path, lock.Name), func() (err error) {
		if busy, err = dir.Claimed(lockClaim); busy || err != nil {
			return err
		}
		return dir.Claim(lockClaim)
	})
	if err != nil || busy {
		disk.Release(dir)
		return nil, err
	}
	s.Waiter.Holding(lock, dir)
	return sync.OnceFunc(func() {
		s.Waiter.Released(lock)
		disk.Release(dir)
	}), nil
}

func (s *Store) Lock(ctx context.Context, lock wait.Resource) (release func(), err error) {
	err = s.Waiter.Await(ctx, func() (_ *wait.Obstacle, err error) {
		if release, err = s.TryLock(ctx, lock); release != nil || err != nil {
			return nil, err
		}
		return &wait.Obstacle{Resource: lock}, nil
	})
	return release, err
}
