package fs

import (
	"os/user"
	"strconv"
	"sync"
	"time"
)

// accountsFor is how long the list of accounts is trusted.
const accountsFor = 5 * time.Second

// groupCache holds the groups that /etc/group gives to users.
type groupCache struct {
	mu     sync.Mutex
	read   time.Time
	byUser map[uint32][]uint32
}

func (c *groupCache) of(uid uint32) []uint32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) > accountsFor {
		c.read, c.byUser = time.Now(), map[uint32][]uint32{}
	}
	groups, known := c.byUser[uid]
	if !known {
		groups = groupsOfAccount(uid)
		c.byUser[uid] = groups
	}
	return groups
}

// groupsOfAccount returns none for a user who has no account.
func groupsOfAccount(uid uint32) (groups []uint32) {
	account, err := user.LookupId(strconv.FormatUint(uint64(uid), 10))
	if err != nil {
		return nil
	}
	names, _ := account.GroupIds()
	for _, name := range names {
		if group, err := strconv.ParseUint(name, 10, 32); err == nil {
			groups = append(groups, uint32(group))
		}
	}
	return groups
}
