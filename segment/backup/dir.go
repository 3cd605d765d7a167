package backup

import (
	"errors"
	"syscall"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
)

// makeBackupDir refuses the network file systems on which a backup's locks might not reach the server, or might block its writes.
func makeBackupDir(s *segment.Store, dir string) error {
	network, err := s.Dir.FS.Network(dir)
	if err != nil {
		return err
	}
	if network != disk.Local && network != disk.NFS {
		return fault.Invalid.Errorf("%s is on a network file system (%s), whose locks cannot protect a backup; "+
			"back up to a local disk or to NFS, and copy that backup there", dir, network)
	}
	return disk.MakeDirs(s.Dir.FS, dir)
}

// isKeptOpen recognises the failure to delete what NFS keeps, as .nfsNNN, of a deleted file that is still open.
func isKeptOpen(err error) bool {
	return errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.ENOTEMPTY)
}
