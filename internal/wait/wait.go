package wait

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

const (
	// longest bounds the wait for a process that is at work, as on a large compaction.
	longest = 10 * time.Minute
	// Another process cannot signal this one, so a wait polls, more slowly as it ages.
	shortestPause, longestPause = 2 * time.Millisecond, 100 * time.Millisecond
)

// ErrGaveUp is in the error of a wait that has reached its limit or found the holder stopped.
var ErrGaveUp = fault.Busy.Errorf("gave up waiting")

// Waiter holds what the waits of one open store share.
type Waiter struct {
	fsys disk.FS

	mu         sync.Mutex
	watches    map[Resource]*watch
	heartbeats map[Resource]disk.File // what this process holds, and through which file
	beating    bool
}

// New returns a Waiter for the files of a disk.
func New(fsys disk.FS) *Waiter {
	return &Waiter{fsys: fsys, watches: map[Resource]*watch{}, heartbeats: map[Resource]disk.File{}}
}

// Resource is something that one process at a time holds on a file.
type Resource struct {
	Name  string // for errors
	Path  string
	Claim int64 // the number that its holder has claimed, or disk.TheLock
	Slot  Slot  // of its holder's heartbeat
}

// Obstacle is what an attempt ran into.
type Obstacle struct {
	Resource                 // zero if there is no one holder to watch
	Changed  <-chan struct{} // may signal that another attempt is worthwhile
	Pause    time.Duration   // the least time between attempts, if they are costly

	granted <-chan struct{} // a receive makes the waiter the holder
}

// Await repeats attempt until it meets no obstacle or fails. The first attempt is
// made even if ctx has ended, so that cleaning up needs no context of its own.
func (w *Waiter) Await(ctx context.Context, attempt func() (*Obstacle, error)) error {
	var last Resource
	for waited := time.Duration(0); ; {
		began := time.Now()
		obstacle, err := attempt()
		if obstacle == nil || err != nil {
			w.forget(last)
			return err
		}
		last = obstacle.Resource
		if err := w.judge(ctx, last, waited); err != nil {
			return err
		}
		pause := max(min(waited/16, longestPause), shortestPause, obstacle.Pause)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-obstacle.granted:
			return nil
		case <-obstacle.Changed:
		case <-time.After(pause):
		}
		waited += min(time.Since(began), pause+time.Second) // not the time for which this process was itself stopped
	}
}

// judge returns the reason to end a wait, if there is one.
func (w *Waiter) judge(ctx context.Context, r Resource, waited time.Duration) error {
	terms := termsOf(ctx)
	if terms.interrupted != nil {
		if err := terms.interrupted(); err != nil {
			return err
		}
	}
	stopped := r.Path != "" && w.seemsStopped(r, waited)
	switch {
	case !stopped && waited < terms.limit:
		return nil
	case r.Path == "":
		return ErrGaveUp
	case terms.limit < patience: // the caller has another way, and a name is costly to find
		return fmt.Errorf("%w for %s", ErrGaveUp, r.Name)
	case stopped:
		return fmt.Errorf("%w for %s: it is held by %s, which is stopped or frozen; resume or end that process, and try again",
			ErrGaveUp, r.Name, w.holder(r))
	}
	return fmt.Errorf("%w for %s after %v: it is still held by %s; try again when that has finished", ErrGaveUp, r.Name, terms.limit, w.holder(r))
}

// GaveUp reports whether err comes from a wait that ran out.
func GaveUp(err error) bool { return errors.Is(err, ErrGaveUp) }

// terms are what a context says about waits. Unlike a deadline or a cancellation,
// they cost no timer or goroutine, and do not touch the work between the waits.
type terms struct {
	limit       time.Duration
	interrupted func() error
}

type termsKey struct{}

func termsOf(ctx context.Context) terms {
	if t, ok := ctx.Value(termsKey{}).(terms); ok {
		return t
	}
	return terms{limit: longest}
}

// AtMost lowers the limit of each wait under the context.
func AtMost(ctx context.Context, limit time.Duration) context.Context {
	t := termsOf(ctx)
	t.limit = min(t.limit, limit)
	return context.WithValue(ctx, termsKey{}, t)
}

// Unless makes each wait under the context poll interrupted, and end with its error.
func Unless(ctx context.Context, interrupted func() error) context.Context {
	t := termsOf(ctx)
	t.interrupted = interrupted
	return context.WithValue(ctx, termsKey{}, t)
}
