package segment

import (
	"cmp"
	"errors"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"syscall"
)

// requireUsableDisk allows only the reading of a backup on a network file system. Writers on two
// machines would not shut each other out, and a reader would take a live writer for a dead one.
func (s *Store) requireUsableDisk() error {
	network, err := s.fsys.Network(s.dir)
	switch {
	case err != nil || network == disk.Local || s.isBackup && s.readOnly:
		return err
	case s.isBackup:
		return fault.Invalid.Errorf("%s is a backup on a network file system (%s), where it can only be read; "+
			"mount it with --read-only, or restore it to a local disk with `tablefs backup`", s.dir, network)
	}
	return fault.Invalid.Errorf("%s is on a network file system (%s), whose locks cannot protect a store; "+
		"keep the store on a local disk, and share its mount or its backups instead", s.dir, network)
}

// makeBackupDir refuses the network file systems on which a backup's locks might not reach the server, or might block its writes.
func (s *Store) makeBackupDir(dir string) error {
	network, err := s.fsys.Network(dir)
	if err != nil {
		return err
	}
	if network != disk.Local && network != disk.NFS {
		return fault.Invalid.Errorf("%s is on a network file system (%s), whose locks cannot protect a backup; "+
			"back up to a local disk or to NFS, and copy that backup there", dir, network)
	}
	return disk.MakeDirs(s.fsys, dir)
}

// holdMark keeps other machines from changing a backup, which locks on directories do not. An NFS client
// locks the mark. The server turns that into a lock on all bytes, which collides with that of another client
// and with the claim that its own processes make. Looking for claims would not do: NFS 3 misses some.
func holdMark(fsys disk.FS, path string, refusal error) (disk.File, error) {
	network, err := fsys.Network(path)
	if err != nil {
		return nil, err
	}
	mark, err := fsys.Open(path, disk.Update)
	if err != nil {
		return nil, err
	}
	held := true
	if network == disk.NFS {
		held, err = mark.TryLock()
	} else if err = mark.Claim(writerClaim); errors.Is(err, syscall.EAGAIN) {
		held, err = false, nil
	}
	if !held || err != nil {
		disk.Release(mark)
		return nil, cmp.Or(err, refusal)
	}
	return mark, nil
}

// isKeptOpen recognises the failure to delete what NFS keeps, as .nfsNNN, of a deleted file that is still open.
func isKeptOpen(err error) bool {
	return errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.ENOTEMPTY)
}
