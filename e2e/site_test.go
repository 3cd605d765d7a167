package e2e

import (
	"syscall"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// conditions are what the writer and reader tests need to know beyond the mounttest.Setup.
type conditions struct {
	// flags let writer and reader in.
	flags          []string
	writer, reader mounttest.User
	// blind says that the daemon has no full source of exits, so whole rows of an interrupted file may load.
	blind bool
	// warns says that it reports so, even if the tests do not suffer from it.
	warns bool
	// slow leaves out the files that take long under emulation.
	slow bool

	// Each writer sends goodFiles, and gets interruptions of the signals in turn.
	goodFiles, interruptions int
	signals                  []syscall.Signal
	readerRows, readerRounds int
	// pollPause lies between two looks at a writer's progress, which take the processor from it.
	pollPause time.Duration

	count func(outcome)
}

// site holds the conditions of `make test`, except while the matrix runs.
var site = conditions{
	goodFiles:     2,
	interruptions: 3,
	signals:       []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT},
	readerRows:    200_000,
	readerRounds:  5,
	pollPause:     time.Millisecond,
	count:         func(outcome) {},
}

// outcome is what became of one file.
type outcome string

const (
	goodLoaded  outcome = "good, loaded"
	goodRefused outcome = "good, failed"

	nothingLoaded   outcome = "stopped, no rows"
	signalDeferred  outcome = "sent whole anyway"
	wholeRowsLoaded outcome = "whole rows loaded"
	cutRowLoaded    outcome = "cut row loaded"
)
