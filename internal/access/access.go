// Package access names who may use a mount, and what they ask to do.
package access

import (
	"context"
	"os"
	"os/user"
	"slices"
	"strconv"
)

// IsOwner reports whether a user could read and change the store's own files:
// the one who opened it, or root. Everyone else is a guest.
func IsOwner(uid uint32) bool { return uid == 0 || uid == self }

// Sees reports whether a user may learn of what another has done.
func Sees(user, other uint32) bool { return user == other || IsOwner(user) }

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

// Caller is the process behind a request.
type Caller struct {
	// PID is 0 for a process that cannot be seen. It may name one of its threads.
	PID      uint32
	UID, GID uint32
	// Process finds the process that PID is a thread of, which takes some time.
	Process func() uint32
	// Command is set in calls that make or move a name.
	Command Command
}

// Command is a program that sends files, for the rules that are about several of them.
type Command interface {
	// Burst is the same for files that are known to come from it without a pause.
	Burst() uint64
	// Ended reports whether it is known to have exited.
	Ended() bool
}

type callerKey struct{}

// WithCaller returns a context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller of a request. There is none when the store's
// owner uses the tree directly, without a mount.
func CallerOf(ctx context.Context) (Caller, bool) {
	caller, ok := ctx.Value(callerKey{}).(Caller)
	return caller, ok
}

// UserOf returns the user behind a request, or else this process's.
func UserOf(ctx context.Context) uint32 {
	if caller, found := CallerOf(ctx); found {
		return caller.UID
	}
	return uint32(os.Getuid())
}

// PathKey finds, in a request's context, the path below the mount that it is about.
type PathKey struct{}

// PathOf returns that path, or "" if there is no mount.
func PathOf(ctx context.Context) string {
	path, _ := ctx.Value(PathKey{}).(string)
	return path
}

// NameOf returns the name of a user who has an account, and otherwise the number.
func NameOf(uid uint32) string {
	number := strconv.FormatUint(uint64(uid), 10)
	if account, err := user.LookupId(number); err == nil {
		return account.Username
	}
	return number
}
