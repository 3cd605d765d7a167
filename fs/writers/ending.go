package writers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/fault"
)

// Outcome is how a writer ended.
type Outcome uint8

const (
	// Unknown is no evidence either way.
	Unknown Outcome = iota
	Clean
	Failed
)

var (
	stopSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	// rsyncCutOff lists rsync's exit codes for a lost connection, a signal or a timeout.
	rsyncCutOff = []int{10, 12, 19, 20, 30}
	// copiers go on to other files, so their failure says nothing of one that they have closed.
	copiers = []string{"cp", "mv", "install", "tar", "unzip", "rsync"}
	// sftpServers close each file that they finish, and exit with it open if the connection is lost.
	sftpServers = []string{"sftp-server", "sshd", "sshd-session"}
)

func incomplete(format string, args ...any) error {
	return fault.BadData.Errorf(format+", so the file may be incomplete; send it again", args...)
}

// leaver is a thread that closed a file while it was ending, or may have been.
type leaver struct {
	watch proc.Watch
	// ending says that it was seen to be. Otherwise its exit code says nothing of this file.
	ending bool
	// contributed says that it opened or wrote the file.
	contributed bool
	// handedOn says that the opener had left the file to others.
	handedOn bool
}

// leave looks at a closer. If it may be ending and its status is yet to come, the leaver has a watch.
func (p *Policy) leave(c Caller, contributed bool) (proc.State, leaver) {
	state := p.probe.State(c.Thread)
	l := leaver{ending: state.Phase >= proc.Ending, contributed: contributed}
	if state.Phase == proc.Ending || state.Phase == proc.Unseen {
		l.watch = p.probe.Watch(c.Thread)
	}
	return state, l
}

// judge tells how a process ended that had the file open until then.
func (l leaver) judge(state proc.State) (Outcome, error) {
	switch {
	case state.Phase != proc.Ended:
		return Unknown, nil
	case state.Signal == syscall.SIGPIPE && !l.contributed:
		return Clean, nil // the left side of `yes | head -1` only inherited the descriptor
	case state.Signal == syscall.SIGTERM && !l.contributed && !l.handedOn:
		return Clean, nil // that is how a program dismisses its helpers
	case state.Signal != 0 && !l.contributed:
		return Failed, incomplete("a process that shared the file with its writer was stopped by a signal (%v)", state.Signal)
	case state.Signal != 0:
		return Failed, incomplete("the writer was stopped by a signal (%v)", state.Signal)
	case state.Code == 0 || !l.contributed:
		return Clean, nil
	case !l.ending:
		return Unknown, nil
	}
	return Failed, incomplete("the writer exited with status %d without closing the file", state.Code)
}

// status waits for that of a leaver that was seen to be ending, since it is sure to come at once.
func (l leaver) status(wait bool) proc.State {
	if wait && l.ending {
		return l.watch.Wait(context.Background(), longestGrace)
	}
	return l.watch.Wait(context.Background(), 0)
}

// noteEnding gathers the evidence of one close, and reports whether the closer was seen to be ending.
func (f *File) noteEnding(c Caller) bool {
	f.collect(false)
	contributed := c.Process != 0 && f.WrittenBy(c.ID())
	// A job has done its work, whatever becomes of a background process that merely inherited the file.
	if f.failure != nil || f.abandoned && !contributed {
		return f.policy.probe.State(c.Thread).Phase >= proc.Ending
	}
	state, l := f.policy.leave(c, contributed)
	if l.handedOn = f.openerDone; l.watch != nil {
		f.leaving = append(f.leaving, l)
	}
	if _, f.failure = l.judge(state); state.Phase == proc.Unseen && f.killedInMidRow(c) {
		f.failure = incomplete("the writer got a signal and stopped in mid-line")
	}
	if f.failure != nil || !f.isOpener(c) {
		return l.ending
	}
	switch program := f.atOpen.Program; {
	case l.ending && slices.Contains(sftpServers, program):
		f.failure = incomplete("the SFTP connection was lost")
	case program == "dd" && f.droppedHandler(f.policy.probe.Status(c.Process)): // which it does only when interrupted
		f.failure = incomplete("dd was interrupted")
	}
	return l.ending
}

// killedInMidRow needs no sight of the closer: the signal that kills a process is still pending when it
// closes its files. A harmless one can arrive at that moment too, so it counts only beside a torn row.
func (f *File) killedInMidRow(c Caller) bool {
	if !f.shape.torn() || c.Descriptors != f.lastWriter && !f.isOpener(c) {
		return false
	}
	// Each close has a few more waits at least, so that the last is not left with none.
	for spare := max(spareSignalWaits-f.signalWaits, spareSignalWaits/5); !c.Signalled(signalWait); spare-- {
		if f.signalWaits++; spare == 0 || !f.policy.probe.Saturated() {
			return false
		}
	}
	return true
}

// collect judges the leavers whose status has come.
func (f *File) collect(wait bool) {
	f.leaving = slices.DeleteFunc(f.leaving, func(l leaver) bool {
		state := l.status(wait && f.failure == nil)
		if state.Phase != proc.Ended && !wait && (state.Phase != proc.Ending || f.policy.probe.SeesExits()) {
			return false
		}
		_, err := l.judge(state)
		f.failure = cmp.Or(f.failure, err)
		l.watch.Close()
		return true
	})
}

func (f *File) droppedHandler(now proc.Status) bool {
	return f.atOpen.CatchesInterrupt && now.Program != "" && !now.CatchesInterrupt
}

// Vouch says that the opener, or a descendant, has gone on to something else. That ends its grace.
func (f *File) Vouch() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closing.vouched = !f.closing.since.IsZero(); f.closing.endGrace != nil {
		f.closing.endGrace()
	}
}

// Doubted reports whether Vouch would change anything.
func (f *File) Doubted() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.watch != nil && !f.closing.since.IsZero() && !f.closing.vouched
}

// Await returns the reason to reject a released file, if the ends of its writers give one.
// It takes a moment if the opener lives on. refused says that the file has a fault of its own,
// which would explain a failure. remind is called now and then during a long wait.
func (f *File) Await(refused bool, remind func()) error {
	late := f.lateDeath(f.awaitOpener(remind), refused)
	f.collect(true)
	return cmp.Or(f.failure, late)
}

// awaitOpener tells how the opener ends, if it does within its grace.
func (f *File) awaitOpener(remind func()) proc.State {
	if f.watch == nil {
		return proc.State{}
	}
	ctx, endGrace := context.WithCancel(context.Background())
	defer endGrace()
	f.mu.Lock()
	if f.closing.endGrace = endGrace; f.closing.vouched {
		endGrace()
	}
	f.mu.Unlock()
	probe, began := f.policy.probe, f.policy.now()
	slowness, reminded := time.Duration(probe.Slowness()), began
	unwound := probe.Worked(f.opener.Process) + slowness*unwindingWork
	for wait := exitGrace; ; wait = graceStep {
		state := f.watch.Wait(ctx, wait)
		now := f.policy.now()
		if state.Phase >= proc.Ending || ctx.Err() != nil || now.Sub(began) >= min(slowness*longestGrace, slowestGrace) {
			return state
		} else if now.Sub(reminded) >= remindEvery {
			reminded = now
			remind()
		}
		// It may yet be on its way out if it has given up its handler, as Python does before it frees
		// its modules, if a busy machine has hardly let it run, or if none of that can be seen.
		status := probe.Status(f.opener.Process)
		if status.Program != "" && !f.droppedHandler(status) && (!status.Runnable || probe.Worked(f.opener.Process) >= unwound) {
			return f.watch.Wait(ctx, 0)
		}
	}
}

// lateDeath judges an opener that ended just after closing the file. Most programs close
// what they have on their way out of an error, and Python and dd do so on Ctrl-C.
// Java and shell traps then exit with 128 plus the signal.
func (f *File) lateDeath(end proc.State, refused bool) error {
	const signalled = 128
	program := f.atOpen.Program
	switch signal := cmp.Or(end.Signal, syscall.Signal(end.Code-signalled)); {
	case slices.Contains(stopSignals, signal):
		return incomplete("the writer was stopped by a signal (%v)", signal)
	case program == "rsync" && slices.Contains(rsyncCutOff, end.Code):
		return incomplete("rsync was cut off (status %d)", end.Code)
	case end.Code != 0 && !refused && !slices.Contains(copiers, program):
		return incomplete("the writer exited with status %d as soon as it had closed the file", end.Code)
	}
	return nil
}

// Renamed returns the reason not to take a rename for the sign that a file is whole. There
// is one: rsync --partial gives its temporary file the real name when it is interrupted.
// undated says that the caller has just set the file's time to 1970, which rsync does then.
func (p *Policy) Renamed(c Caller, from, to string, undated bool) error {
	const random = ".XXXXXX"
	if len(from) <= len(random)+1 || from[0] != '.' || from[len(from)-len(random)] != '.' || !strings.HasPrefix(to, from[1:len(from)-len(random)]) {
		return nil
	}
	// It ignores the signals of its other processes only while it cleans up.
	if status := p.probe.Status(c.Process); status.Program == "rsync" && status.IgnoresUserSignals || status.Program == "" && undated {
		return incomplete("rsync was cut off")
	}
	return nil
}
