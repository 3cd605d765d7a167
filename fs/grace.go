package fs

import (
	"context"
	"slices"
	"syscall"
	"time"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/fault"
)

const (
	// exitGrace is how long a commit waits to see whether the opener dies of a
	// signal that it caught in order to close the file.
	exitGrace = 300 * time.Millisecond
	// longestGrace bounds that wait for an opener that seems to be ending. It must
	// stay below the time for which other processes wait for a prepared load.
	longestGrace = 3 * time.Second
)

var (
	stopSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	// rsyncCutOff lists rsync's exit codes for a lost connection, a signal or a timeout.
	rsyncCutOff = []int{10, 12, 19, 20, 30}
)

// awaitExit tells how the opener ends, if it does within its grace.
func awaitExit(ctx context.Context, opener *proc.Watch) proc.Exit {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	mayBeEnding := opener.MayBeEnding()
	go func() {
		defer giveUp()
		for wait := exitGrace; ; wait = signalPoll {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if !mayBeEnding() {
				return
			}
		}
	}()
	return opener.Await(ctx)
}

// lateDeath judges an opener that ended just after closing the file. Python and
// dd catch Ctrl-C, close what they have, and only then die of it; Java and
// shell traps exit with 128 plus the signal. Any other end says nothing about
// this file: cp exits with 1 when a later one is refused.
func lateDeath(program string, exit proc.Exit) error {
	const signalled = 128
	switch {
	case slices.Contains(stopSignals, exit.Signal):
		return death(exit, true)
	case slices.Contains(stopSignals, syscall.Signal(exit.Code-signalled)):
		return death(proc.Exit{Signal: syscall.Signal(exit.Code - signalled)}, true)
	case program == "rsync" && slices.Contains(rsyncCutOff, exit.Code):
		return fault.BadData.Errorf("rsync was cut off (status %d), so the file may be incomplete; send it again", exit.Code)
	}
	return nil
}
