package dirs

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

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

// A transaction has two slots for heartbeats there. One that it shares by chance only lengthens a wait.
func pulseSlot(k manifest.Key) wait.Slot { return 2 * wait.Slot(uint64(k.Owner)+k.Serial) }

func AcknowledgedSlot(k manifest.Key) wait.Slot { return pulseSlot(k) + 1 }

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
	return wait.Resource{Name: "an open load or statement that conflicts with this one", Path: s.Path(CatalogDir), Claim: id.Owner, Slot: pulseSlot(id)}
}
