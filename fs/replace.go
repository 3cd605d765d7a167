package fs

import (
	"context"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/handover"
)

// errAnswered is for a request that the daemon before has answered. The kernel ignores a second answer.
const errAnswered = signal(syscall.EIO)

// succession is a daemon's place among those that serve one mount in turn.
type succession struct {
	generation uint64
	older      *handover.Link // nil for the first
	replaced   chan struct{}  // closed once another daemon reads the requests
	relayed    sync.RWMutex   // held for reading while a question is being answered
}

// isOlder reports whether a node is one that an earlier daemon made and has not handed over.
func (f *fileSystem) isOlder(id uint64) bool {
	if id>>generationShift == f.generation || f.older.Ended() {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.nodes[id] == nil
}

// askOlder puts a question about a path to the daemon before, in the caller's name, if that may be writing.
func askOlder(r *request, q handover.Question) bool {
	q.Caller = fuse.Caller{Owner: fuse.Owner{Uid: r.caller.UID, Gid: r.caller.GID}, Pid: r.caller.PID}
	return r.fs.older.Writing() && r.fs.older.Ask(q, nil)
}

// visit keeps a node from being handed over, or with -1 ends that. It fails for one that is not in use if it must be.
func (f *fileSystem) visit(id uint64, by int, mustBeInUse bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	n := f.nodes[id]
	if n == nil || mustBeInUse && !n.inUse() {
		return false
	}
	n.visits += by
	return true
}

// answer deals with a question of the next daemon, or passes it to the one before.
func (f *fileSystem) answer(q handover.Question, relay func([]byte)) (mine bool) {
	switch {
	case q.IsInterrupt():
		relay(q.Request)
		f.older.Pass(q)
		return true
	case q.Forget > 0:
		return f.forget(q.Node, q.Forget) || f.older.Ask(q, nil)
	case q.Request == nil:
		f.serve(nil, &fuse.InHeader{Caller: q.Caller, NodeId: fuse.FUSE_ROOT_ID}, func(r *request) error {
			switch r.path = q.Path; {
			case q.Empties:
				mine = quiesce(r, q.Path) != nil
			case q.Removes:
				mine = disownDrop(r)
			default:
				err := settle(r, visibleFrom(q.Path))
				mine = ownDrop(r) != nil || r.writesInOlder
				return err
			}
			return nil
		})
		return mine
	case !f.visit(q.Node, 1, !q.Insists):
		return f.older.Ask(q, nil)
	}
	defer f.visit(q.Node, -1, false)
	relay(q.Request)
	return true
}

// retire serves the files that are open until they have been closed, or the next daemon or ctx has ended.
func (f *fileSystem) retire(ctx context.Context, next *handover.Link, relay func([]byte), served <-chan struct{}) {
	defer next.Close()
	since := time.Now()
	tell := func(id uint64, mine bool) {
		next.Tell(func() handover.Answer {
			// The requests that it had read may yet start a file, or make a directory.
			writing := len(f.dropsWhere(func(*drop) bool { return true })) > 0 || f.older.Writing() || !isClosed(served) && time.Since(since) < lastWait
			return handover.Answer{ID: id, Mine: mine, Writing: writing, Bequest: f.bequeath()}
		})
	}
	tell(0, false)
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		next.Serve(func(q handover.Question) {
			f.relayed.RLock()
			defer f.relayed.RUnlock()
			tell(q.ID, f.answer(q, relay))
		})
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-gone:
			return
		case <-time.After(sweepEvery / 2):
		}
		if !isClosed(served) || !f.older.Ended() || !f.relayed.TryLock() {
			tell(0, false)
			continue
		}
		done := !f.anyInUse()
		if tell(0, false); done {
			return // with the lock, so that later questions go unanswered, and the next daemon sees to them
		}
		f.relayed.Unlock()
	}
}

func (f *fileSystem) anyInUse() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, n := range f.nodes {
		if n.inUse() {
			return true
		}
	}
	return len(f.drops) > 0
}
