package fs

import (
	"path"
	"syscall"

	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/fault"
)

type processSet map[proc.ID]bool

// death returns an error if the way a process is ending means that the file it
// is closing may be incomplete. contributed says that it opened or wrote the file.
func death(exit proc.Exit, contributed bool) error {
	switch {
	case exit.Signal == syscall.SIGPIPE && !contributed:
		// The left side of `yes | head -1` only inherited the descriptor.
		return nil
	case exit.Signal != 0:
		return fault.BadData.Errorf("the writer was stopped by a signal (%v), so the file may be incomplete; send it again", exit.Signal)
	case exit.Code != 0 && contributed:
		return fault.BadData.Errorf("the writer exited with status %d without closing the file, so it may be incomplete; send it again", exit.Code)
	}
	return nil
}

// stillHeld guesses whether anyone can still write to the file. It looks at the
// likely holders only, since searching every process takes tens of milliseconds.
func (d *drop) stillHeld(closer proc.ID) bool {
	file := proc.File{Name: path.Base(d.path), Inode: d.inode}
	asked := processSet{0: true}
	holds := func(process proc.ID) bool {
		defer func() { asked[process] = true }()
		return !asked[process] && process.Writes(file)
	}
	if holds(d.opener) || holds(closer) {
		return true
	}
	for writer := range d.writers {
		if holds(writer) {
			return true
		}
	}
	// Only a process that started after the file was opened can have inherited it.
	if closer == d.opener && d.newestAtOpen.IsNewest() {
		return false
	}
	return holds(closer.Parent()) || d.opener.DescendantWrites(file)
}
