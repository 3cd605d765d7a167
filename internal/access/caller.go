package access

import (
	"context"
	"os"
)

// Caller is the process behind a request.
type Caller struct {
	// PID is 0 for a process that cannot be seen. It may name one of its threads.
	PID      uint32
	UID, GID uint32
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
