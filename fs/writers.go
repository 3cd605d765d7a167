package fs

import (
	"fmt"
	"syscall"

	"example.com/tablefs/fs/proc"
)

type processSet map[proc.ID]bool

// threadOwners remembers the process of each thread, to spare writes a look at /proc.
type threadOwners map[proc.ID]proc.ID

func (t threadOwners) processOf(thread proc.ID) proc.ID {
	process, ok := t[thread]
	if !ok {
		process, _ = thread.Family()
		t[thread] = process
	}
	return process
}

// death returns an error if the way a process is ending means that the file it
// is closing may be incomplete. contributed says that it opened or wrote the file.
func death(exit proc.Exit, contributed bool) error {
	switch {
	case exit.Signal == syscall.SIGPIPE && !contributed:
		// The left side of `yes | head -1` only inherited the descriptor.
		return nil
	case exit.Signal != 0:
		return fmt.Errorf("the writer was stopped by a signal (%v), so the file may be incomplete; send it again", exit.Signal)
	case exit.Code != 0 && contributed:
		return fmt.Errorf("the writer exited with status %d without closing the file, so it may be incomplete; send it again", exit.Code)
	}
	return nil
}

// stillHeld guesses whether anyone can still write to the inode. It looks at the
// likely holders only, since searching every process takes tens of milliseconds.
func stillHeld(inode uint64, opener, closer, closersParent proc.ID, writers processSet) bool {
	asked := processSet{0: true}
	holds := func(process proc.ID) bool {
		defer func() { asked[process] = true }()
		return !asked[process] && process.Writes(inode)
	}
	if holds(opener) || holds(closer) || holds(closersParent) {
		return true
	}
	for writer := range writers {
		if holds(writer) {
			return true
		}
	}
	return opener.DescendantWrites(inode)
}
