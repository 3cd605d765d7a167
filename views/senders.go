package views

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table"
)

// commandPause is longer than a copying command rests between two files.
const commandPause = 10 * time.Second

// senders remembers what each process has done in incoming/ and overwrite/,
// because some rules are about a whole command rather than one file.
type senders struct {
	mu      sync.Mutex
	running []*sender
	folders map[table.ID]map[string]*folder
}

// sender is one process. senders.mu guards its fields.
type sender struct {
	pid     uint32
	process *os.Process // nil if the daemon cannot see it
	open    int         // files being written
	active  time.Time
	// overwrote holds the file that it sent to each overwrite/ since it last paused.
	overwrote map[table.ID]string
}

func (s *sender) paused() bool { return s.open == 0 && time.Since(s.active) > commandPause }

func (s *sender) exited() bool {
	if s.process == nil {
		return s.paused()
	}
	return errors.Is(s.process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// caller needs all.mu.
func (all *senders) caller(ctx context.Context) *sender {
	caller, _ := CallerOf(ctx)
	all.running = slices.DeleteFunc(all.running, func(s *sender) bool {
		gone := s.exited()
		if gone && s.process != nil {
			_ = s.process.Release() // frees a descriptor
			s.process, s.open, s.active = nil, 0, time.Time{}
		}
		return gone
	})
	i := slices.IndexFunc(all.running, func(s *sender) bool { return s.pid == caller.PID })
	if i < 0 {
		i, all.running = len(all.running), append(all.running, &sender{pid: caller.PID})
		if caller.PID != 0 {
			all.running[i].process, _ = os.FindProcess(int(caller.PID)) // cannot fail on Unix
		}
	}
	s := all.running[i]
	if s.paused() {
		s.overwrote = map[table.ID]string{}
	}
	s.active = time.Now()
	return s
}

// claimOverwrite refuses the second file of `cp a.csv b.csv overwrite/`, which
// would silently replace the first.
func (all *senders) claimOverwrite(ctx context.Context, t *table.Table, name string) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.caller(ctx)
	if first, found := s.overwrote[t.ID()]; found && first != name {
		return fault.Denied.Errorf("%q would replace the rows of %q, which the same command has just sent to overwrite/; "+
			"to overwrite with several files, copy them into overwrite/NAME.part/ and rename that to NAME", name, first)
	}
	s.overwrote[t.ID()] = name
	return nil
}

// busy counts the caller as active until done is called.
func (all *senders) busy(ctx context.Context) (done func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.caller(ctx)
	s.open++
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if s.open > 0 {
			s.open, s.active = s.open-1, time.Now()
		}
	}
}

type watchedSink struct {
	Sink
	ended func()
}

func (s *watchedSink) Commit(ctx context.Context) error {
	defer s.ended()
	return s.Sink.Commit(ctx)
}

func (s *watchedSink) Abort(ctx context.Context, cause error) error {
	defer s.ended()
	return s.Sink.Abort(ctx, cause)
}
