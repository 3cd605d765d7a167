package fs

import (
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

func (f *fileSystem) Rename(interrupt <-chan struct{}, in *fuse.RenameIn, name, newName string) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		// The kernel has enforced NOREPLACE by looking the new name up.
		if in.Flags&^unix.RENAME_NOREPLACE != 0 {
			return errUnsupported
		}
		to, err := dirOf(r, in.Newdir, newName)
		if err != nil {
			return err
		}
		newPath := r.path
		from, err := dirOf(r, in.NodeId, name)
		if err != nil {
			return err
		}
		if err := quiesce(r, r.path); err != nil {
			return err
		}
		defer r.startSending()()
		if err := rename(r, from, name, to, newName); err != nil {
			return err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.ghosts.lingering, r.path)
		f.moveNodes(r.path, newPath)
		if n := f.latest[newPath]; n != nil && n.kind != directory {
			n.provisional = false
			f.ghosts.linger(n, r.writer().ID())
		}
		return nil
	})
}

// rename moves a name in the tree. A name that only lingers has been loaded
// already, so moving it must not load anything.
func rename(r *request, from vfs.Dir, name string, to vfs.Dir, newName string) error {
	g, lingers := r.fs.ghosts.own(r, r.path)
	r.fs.mu.Lock()
	undated := lingers && g.undated
	r.fs.mu.Unlock()
	if err := r.fs.policy.Renamed(r.writer(), name, newName, undated); err != nil {
		return err
	}
	if lingers {
		found, err := from.Lookup(r, name)
		if fault.KindOf(err) == fault.NotFound {
			return nil
		} else if err == nil {
			discard(found)
		}
	}
	renamer, ok := from.(vfs.Renamer)
	if !ok {
		return fault.Denied.Errorf("this cannot be renamed; copy it instead")
	}
	return renamer.Rename(r, name, to, newName)
}
