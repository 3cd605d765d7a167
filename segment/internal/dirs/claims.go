package dirs

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/manifest"
)

// Numbers that are claimed beside those of owners, to keep writers and a backup out of each other's way.
const (
	WriterClaim = 0
	LastOwner   = 1 << 62
	backupClaim = LastOwner + 1
)

func newOwner() int64 { return 1 + rand.Int64N(LastOwner) }

// CommitClaim is claimed there for a transaction that has committed without its record. It is below every heartbeat.
func CommitClaim(k manifest.Key) int64 {
	return backupClaim + 1 + int64(xxh3.Hash(codec.Encode(k.Code))>>4)
}

// A transaction has two slots for heartbeats on the catalog directory. One that it shares by chance only lengthens a wait.
func heartbeatSlot(k manifest.Key) wait.Slot { return 2 * wait.Slot(uint64(k.Owner)+k.Serial) }

func AcknowledgedSlot(k manifest.Key) wait.Slot { return heartbeatSlot(k) + 1 }

func (s *Store) NewKey() manifest.Key { return manifest.Key{Owner: s.Owner, Serial: s.serial.Add(1)} }

// Alive reports whether the process that made a key still has the store open.
// When in doubt it says yes, which only delays recovery.
func (s *Store) Alive(k manifest.Key) bool {
	if k.Owner == s.Owner {
		return true
	}
	claimed, err := s.Owners.Claimed(k.Owner)
	return claimed || err != nil
}

// Transaction is a prepared transaction, as something that its owner holds.
func (s *Store) Transaction(id manifest.Key) wait.Resource {
	return wait.Resource{Name: "an open load or statement that conflicts with this one", Path: s.Path(CatalogDir), Claim: id.Owner, Slot: heartbeatSlot(id)}
}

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
