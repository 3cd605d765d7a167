// Package access names who may use a mount, and what they ask to do.
package access

import (
	"os"
	"slices"
)

// IsOwner reports whether a user could read and change the store's own files:
// the one who opened it, or root. Everyone else is a guest.
func IsOwner(uid uint32) bool { return uid == 0 || uid == self }

var self = uint32(os.Geteuid())

// Role is what a guest has been granted. The zero Role has nothing.
type Role uint8

const (
	Reader Role = 1 << iota // may query
	Writer                  // may drop files
)

// Grants gives roles to groups, by group id.
type Grants map[uint32]Role

// RoleOf returns the roles of a member of these groups.
func (g Grants) RoleOf(groups []uint32) (role Role) {
	for group, granted := range g {
		if slices.Contains(groups, group) {
			role |= granted
		}
	}
	return role
}

// Action is what a request does to a path.
type Action uint8

const (
	// Change is the zero Action, so a request that does not say gets the strictest check.
	Change Action = iota
	Read          // find a name, list a directory or read a file
)
