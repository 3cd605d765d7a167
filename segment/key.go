package segment

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/wait"
)

// key names a transaction, a spool or the files of a segment. It needs no lock
// to be unique, and tells anyone who finds it which process to ask about.
type key struct {
	owner  int64 // claimed for as long as the process has the store open
	serial uint64
}

// Numbers that are claimed beside those of owners, to keep writers and a backup out of each other's way.
const (
	writerClaim = 0
	lastOwner   = 1 << 62
	backupClaim = lastOwner + 1
)

// commitClaim is claimed there for a transaction that has committed without its record. It is below every stamp.
func (k key) commitClaim() int64 { return backupClaim + 1 + int64(xxh3.Hash(encode(k.code))>>4) }

// A transaction has two slots for stamps there. One that it shares by chance only lengthens a wait.
func (k key) pulseSlot() wait.Slot        { return 2 * wait.Slot(uint64(k.owner)+k.serial) }
func (k key) acknowledgedSlot() wait.Slot { return k.pulseSlot() + 1 }

func newOwner() int64 { return 1 + rand.Int64N(lastOwner) }

func (s *Store) newKey() key { return key{s.owner, s.serial.Add(1)} }

// alive reports whether the process that made a key still has the store open.
// When in doubt it says yes, which only delays recovery.
func (s *Store) alive(k key) bool {
	if k.owner == s.owner {
		return true
	}
	claimed, err := s.owners.Claimed(k.owner)
	return claimed || err != nil
}

func (k key) hash() uint32 { return uint32(xxh3.Hash(encode(k.code))) }

func (k key) String() string { return fmt.Sprintf("%016x-%d", k.owner, k.serial) }

// parseKey splits a file name into the key that it starts with and the rest.
func parseKey(name string) (k key, suffix string, ok bool) {
	_, err := fmt.Sscanf(name, "%x-%d", &k.owner, &k.serial)
	suffix, ok = strings.CutPrefix(name, k.String())
	return k, suffix, ok && err == nil
}

func (k *key) code(c *coder) {
	number(c, &k.owner)
	number(c, &k.serial)
}
