package fs

import (
	"io/fs"
	"os/user"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/views/vfs"
)

func (r *request) byGuest() bool { return !access.IsOwner(r.caller.UID) }

// permit judges the request's action on a path.
func (r *request) permit(path string) error { return r.permitTo(r.action, path) }

func (r *request) permitTo(action access.Action, path string) error {
	if !r.byGuest() {
		return nil
	}
	if r.role == 0 {
		r.role = r.fs.options.Grants.RoleOf(append(r.groups(), r.caller.GID))
	}
	sharer, ok := r.fs.tree.(vfs.Sharer)
	if !ok || r.role == 0 {
		// Unlogged, or anyone could flush the log.
		return errNoAccess
	}
	return sharer.Permit(r, r.role, action, path)
}

// groups returns the caller's supplementary groups, or those of its account if the process cannot be seen.
func (r *request) groups() []uint32 {
	if groups, seen := r.thread.Groups(); seen {
		return groups
	}
	return slices.Clip(r.fs.groups.of(r.caller.UID))
}

// rights returns the permission bits, as an owner's, that the caller has on a node.
func (r *request) rights(state *node) fs.FileMode {
	rights, changed := state.attr.Mode.Perm(), state.path
	if r.permitTo(access.Read, state.path) != nil {
		return 0
	}
	if state.kind == directory {
		changed = join(state.path, ".") // stands for a new name
	}
	if rights&0o200 != 0 && r.permitTo(access.Change, changed) != nil {
		rights &^= 0o200
	}
	return rights
}

// permitNode also keeps a guest off a file that was found or made for another
// user: what a name holds depends on who asks.
func (r *request) permitNode(state *node) error {
	if !r.byGuest() {
		return nil
	}
	if err := r.permit(state.path); err != nil {
		return err
	}
	user := r.caller.UID
	if state.drop != nil {
		opener, _ := access.CallerOf(state.drop.ctx)
		user = opener.UID
	} else if state.kind == readable {
		user = state.user
	}
	if user != r.caller.UID {
		return errLookAgain
	}
	return nil
}

// visible leaves out of a listing what the caller may not read.
func (r *request) visible(entries []vfs.Entry) []vfs.Entry {
	return slices.DeleteFunc(entries, func(entry vfs.Entry) bool { return r.permit(join(r.path, entry.Name)) != nil })
}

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
